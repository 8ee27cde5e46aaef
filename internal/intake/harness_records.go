package intake

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// gates converts the rows that ran. checks maps the labels that findings quote to them.
func (im *importer) gates(file string, tree record.Digest) (_ *record.Gates, checks map[string]record.GateResult) {
	var old struct {
		Rows []struct {
			Check, Oracle string
			Result        record.Result
			RuleID        string `json:"rule_id"`
			PathLine      string `json:"path_line"`
			Gating, Flaky bool
			Element       record.Element
		}
	}
	gates, checks, seen := &record.Gates{}, map[string]record.GateResult{}, map[record.GateID]bool{}
	if !im.readJSON(file, &old) {
		return gates, checks
	}
	for i, r := range old.Rows {
		// With no gate configured, the old tool wrote passes for gates that never ran.
		if r.Result == "none" || r.RuleID == string(r.Element)+"-stub" {
			continue
		}
		row := record.GateResult{
			ID: record.GateID(record.AsName(r.RuleID)), Tier: r.Element, Gating: r.Gating, Cmd: r.Oracle, Result: r.Result, Tree: tree,
			Definition: record.NewFields("imported-gate").Add(r.RuleID, r.Oracle).Digest(), Evidence: fmt.Sprintf("%.120s", r.PathLine),
		}
		if row.ID == "" || seen[row.ID] {
			row.ID = record.GateID("row-" + strconv.Itoa(i+1))
		}
		if !slices.Contains(record.Elements, row.Tier) {
			row.Tier = "T3"
		}
		if r.Flaky {
			row.Flaky = "it failed, then passed on a second run"
		}
		gates.Rows, checks[r.Check], seen[row.ID] = append(gates.Rows, row), row, true
	}
	return gates, checks
}

// sideRecords converts what outlasts an attempt. A summary already lists the deferred findings.
func (im *importer) sideRecords(withDeferred bool) {
	var published struct {
		Branch, Base, Repo string
		URL                string `json:"pr_url"`
	}
	if im.readJSON(record.FilePublish, &published) {
		number, _ := strconv.Atoi(path.Base(published.URL)) // Only the push may have worked.
		im.put(record.FilePublish, &record.Publish{Repo: published.Repo, Branch: published.Branch, Base: published.Base, PR: number, URL: published.URL})
	}
	var split struct {
		Version, Depth int
		Parent         string
		Children       []string
	}
	if im.readJSON(oldLineage, &split) && split.Version == 1 {
		lineage := &record.Lineage{Depth: split.Depth}
		if split.Parent != "" {
			lineage.Parent = HarnessID(split.Parent)
		}
		for _, child := range split.Children {
			lineage.Children = append(lineage.Children, HarnessID(child))
		}
		im.put(record.FileLineage, lineage)
	}
	var deferred struct{ Items []string }
	into := any(&deferred)
	if strings.HasPrefix(strings.TrimSpace(im.text(record.FileDeferred)), "[") {
		into = &deferred.Items
	}
	if withDeferred && im.readJSON(record.FileDeferred, into) && len(deferred.Items) > 0 {
		kept := &record.DeferredFindings{}
		for _, text := range unique(deferred.Items) {
			kept.Findings = append(kept.Findings, record.NewFinding(reviewSource(record.Reviewer), text, record.Human, text, record.FileDeferred))
		}
		im.put(record.FileDeferred, kept)
	}
}
