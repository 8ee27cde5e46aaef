package intake

import (
	"path"
	"strconv"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// publication converts the record of the branch and the pull request.
func (im *importer) publication() {
	var old struct {
		Branch, Base, Repo string
		URL                string `json:"pr_url"`
	}
	if !im.readJSON(record.FilePublish, &old) {
		return
	}
	number, _ := strconv.Atoi(path.Base(old.URL)) // Only the push may have worked.
	im.put(
		record.FilePublish,
		&record.Publish{Repo: old.Repo, Branch: old.Branch, Base: old.Base, PR: number, URL: old.URL},
	)
}

// lineage converts the record of a split.
func (im *importer) lineage() {
	var old struct {
		Version, Depth int
		Parent         string
		Children       []string
	}
	if !im.readJSON(oldLineage, &old) || old.Version != 1 {
		return
	}
	lineage := &record.Lineage{Depth: old.Depth}
	if old.Parent != "" {
		lineage.Parent = HarnessID(old.Parent)
	}
	for _, child := range old.Children {
		lineage.Children = append(lineage.Children, HarnessID(child))
	}
	im.put(record.FileLineage, lineage)
}

// deferredFindings converts a list of texts, which is either the whole file or its "items".
func (im *importer) deferredFindings() {
	var old struct{ Items []string }
	into := any(&old)
	if strings.HasPrefix(strings.TrimSpace(im.text(record.FileDeferred)), "[") {
		into = &old.Items
	}
	if !im.readJSON(record.FileDeferred, into) || len(old.Items) == 0 {
		return
	}
	deferred := &record.DeferredFindings{}
	for _, text := range unique(old.Items) {
		finding := record.NewFinding(reviewSource(record.Reviewer), text, record.Human, text, record.FileDeferred)
		deferred.Findings = append(deferred.Findings, finding)
	}
	im.put(record.FileDeferred, deferred)
}
