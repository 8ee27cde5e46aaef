package verdict

import (
	"fmt"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// notes explains what a person might take for evidence and is not.
func (f *facts) notes(p position) []string {
	notes := f.Remote.notes()
	if f.Unpushed {
		notes = append(notes, "not enforced until you push "+f.Target)
	} else if !f.Enforced {
		notes = append(
			notes,
			"not enforced: the default branch has no "+record.FileConfig+" yet, so this branch's own policy is used",
		)
	}
	notes = append(notes, f.reviewWaiverNotes()...)
	if p.Status == Pass || p.State == record.Discontinued {
		return notes
	}
	for _, d := range f.decisions {
		if d.void != nil {
			notes = append(notes, fmt.Sprintf("the %s in the name of %s does not count: %v", d.Kind, d.By, d.void))
		}
	}
	if stale := f.whatWentStale(p); stale != "" {
		notes = append(notes, stale)
	}
	return slices.Concat(notes, f.lapsedWaivers(), f.policyNotes())
}

func (f *facts) whatWentStale(p position) string {
	accept := f.decisions.last(func(d decision) bool { return d.is(record.TokenAccept) && !f.decisions.overtaken(d) })
	if accept != nil && len(f.accepts()) == 0 {
		why := f.since(accept.Binding, accept.Files)
		switch {
		case why != "":
		case accept.Target != f.Target:
			why = "it was for " + accept.Target
		default:
			why = "the reviews are not those that it was shown"
		}
		return fmt.Sprintf("the accept by %s is stale: %s", accept.By, why)
	}
	attempt := f.Bundle.Attempt
	if attempt != nil && !f.IsContent(attempt.Binding) && (p.State == record.Built || p.State == record.Checked) {
		if f.Subject == WorkItem {
			return "the self-review is stale: the documents or the PR loops changed since"
		}
		return "the last attempt's evidence is stale: " + f.since(attempt.Binding, attempt.Files)
	}
	if p.Action != RunGates || attempt == nil {
		return ""
	}
	for _, g := range f.Gates {
		switch row := f.Bundle.Gates.Row(g.ID); {
		case row == nil || f.Row(g) != nil:
		case row.Definition != g.Digest:
			return fmt.Sprintf("the result of gate %s is stale: its definition changed", g.ID)
		default:
			return "the gate results are stale: the change is the same, and the base under it moved"
		}
	}
	return ""
}

// since names the files that differ from what a record judged, or returns "".
func (f *facts) since(judged record.Binding, files record.Change) string {
	var paths []string
	if !f.IsChange(judged.Change) {
		paths = []string{"the code"}
		if files.Digest() == judged.Change {
			paths = f.Change.Since(files)
		}
	}
	if judged.Brief != f.Binding.Brief {
		paths = slices.Insert(paths, 0, record.FileBriefText)
	}
	if len(paths) == 0 {
		return ""
	}
	return phrase.List(paths) + " changed since"
}

// said quotes who decided, and why.
func said(n record.Note) string { return strings.TrimSuffix(n.By+": "+n.Reason, ": ") }

// asked is said for a request for changes, which may have comments in place of a reason.
func asked(d *record.Decision) string {
	return said(record.Note{By: d.By, Reason: record.Gist(d.Reason, d.Comments)})
}
