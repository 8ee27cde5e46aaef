package intake

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/agent"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// attempt converts the nth attempt, whose files begin with dir, and returns its records.
func (im *importer) attempt(dir string, n int) *record.Bundle {
	binding := record.Binding{Change: record.NewFields("imported").Add(im.Name, strconv.Itoa(n)).Digest()}
	b := &record.Bundle{}
	if text, ok := im.Files[dir+record.FileBriefText]; ok {
		im.keep(dir + record.FileBriefText)
		binding.Brief = im.BlobID(text)
		brief, err := im.brief(dir, binding.Brief)
		switch {
		case err == nil:
			b.Brief = brief
			im.put(dir+record.FileBrief, brief)
		case dir == "":
			im.out.Notes = append(im.out.Notes,
				fmt.Sprintf("%s is kept, but its fields are not read: %v", record.FileBriefText, err))
		}
	}
	if im.has(dir+oldPatch, dir+oldClose) {
		b.Attempt = &record.Attempt{Binding: binding, Author: im.builder(n), Notes: im.text(dir + oldNotes)}
		im.put(dir+record.FileAttempt, b.Attempt)
	}
	gates, checks := im.gates(dir+record.FileGates, binding.Change)
	b.Gates = gates
	if len(gates.Rows) > 0 {
		im.put(dir+record.FileGates, gates)
	}
	b.Reviews = im.reviews(dir, binding)
	if _, ok := im.Files[dir+record.FileSummaryText]; ok {
		im.keep(dir + record.FileSummaryText)
		b.Summary = im.summary(dir+record.FileSummaryText, checks, b.Reviews)
		b.Summary.Binding, b.Summary.Basis, b.Summary.Loop = binding, binding.Change, im.out.ID
		if b.Brief != nil {
			b.Summary.Target = b.Brief.Branch
		}
		im.put(dir+record.FileSummary, b.Summary)
		im.candidates(dir, binding)
	}
	return b
}

// builder returns who built the nth attempt. Only a vendor was ever written down.
func (im *importer) builder(n int) record.Author {
	for _, call := range slices.Backward(im.calls) {
		if call.N == n && agent.Known(call.Family) {
			return record.Author{Runner: call.Family, Model: call.Model}
		}
	}
	return record.Author{Runner: record.Command}
}

// archive converts the nth rejected attempt, and says why it was rejected.
func (im *importer) archive(n int) {
	dir := record.IterationDir(n) + "/"
	carried := CarriedFrom(im.attempt(dir, n), n)
	if im.has(dir + record.FileBriefText) {
		carried.Token = record.TokenIteratePlan
	}
	carried.Reason = cmp.Or(strings.TrimSpace(im.text(dir+oldSession)), carried.Reason)
	im.put(dir+record.FileCarryForward, carried)
}

// CarriedFrom says why an imported attempt, the nth of its loop, was put aside.
func CarriedFrom(b *record.Bundle, n int) *record.CarryForward {
	c := &record.CarryForward{Iteration: n, Token: record.TokenIterateDo}
	c.Change = record.NewFields("imported").Digest()
	if b.Attempt != nil {
		c.Binding = b.Attempt.Binding
	}
	if b.Gates != nil {
		c.Gates = slices.DeleteFunc(
			slices.Clone(b.Gates.Rows),
			func(row record.GateResult) bool { return !row.Gating || row.Result != record.Fail },
		)
	}
	if b.Summary != nil {
		c.Binding = b.Summary.Binding
		c.Findings = slices.DeleteFunc(
			slices.Clone(b.Summary.Findings),
			func(f record.Finding) bool { return !f.Open || f.Kind != record.Impl },
		)
		if o := b.Summary.Outcome; o != nil && o.Token.Iterates() {
			c.Token, c.By, c.Reason = o.Token, o.By, o.Reason
		}
	}
	if c.By == "auto-iterate" {
		c.By = ""
	} else {
		// There is no signed decision to name, and an empty hash would mean that no person decided.
		c.Decision = record.NewFields("imported-decision").Add(string(c.Change), c.By, c.Reason).Digest()
	}
	return c
}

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
			ID: record.GateID(
				record.AsName(r.RuleID),
			),
			Tier:   r.Element,
			Gating: r.Gating,
			Cmd:    r.Oracle,
			Result: r.Result,
			Tree:   tree,
			Definition: record.NewFields("imported-gate").
				Add(r.RuleID, r.Oracle).
				Digest(),
			Evidence: fmt.Sprintf("%.120s", r.PathLine),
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
		gates.Rows = append(gates.Rows, row)
		checks[r.Check] = row
		seen[row.ID] = true
	}
	return gates, checks
}
