package verdict

import (
	"fmt"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/suggest"
)

func checkDocument(f *facts, _ Use) answer {
	kind := f.Item.Folder.Kind(f.node.Produces)
	names, name := f.Item.Present(kind), f.Item.FileOf(f.node.Produces)
	file, doc := f.PathOf(name), f.Item.Documents[name]
	switch {
	case len(names) > 1:
		return answer{
			Status:     Held,
			Reason:     "there are both " + strings.Join(names, " and "),
			Actor:      Agent,
			Assignment: "Keep one of them in " + f.DocumentsDir() + ".",
		}
	case len(names) == 0 && f.node.Optional && !f.chose(string(f.node.ID)):
		return answer{Status: Pass, Reason: "optional, and not chosen", Skipped: true}
	case f.omitted(kind):
		return answer{Status: Pass, Reason: f.Item.Folder.Layout.Tool + " needs no " + name, Skipped: true}
	case f.Item.Settled && len(names) == 1:
		return pass
	case doc.Err != nil:
		return answer{
			Status:     Held,
			Reason:     fmt.Sprintf("cannot read %s: %v", file, doc.Err),
			Actor:      Agent,
			Assignment: "Mend " + file + ".",
		}
	}
	assignment := "Write " + file
	if len(kind.Names) > 1 && len(names) == 0 {
		assignment += " (for a bug, " + kind.Names[1] + " will do)"
	}
	titles := make([]string, len(kind.Headings))
	for i, h := range kind.Headings {
		titles[i] = h.Title
	}
	if kind.Names[0] == record.FileTasks {
		assignment += ", with a box for each task"
	} else if len(titles) > 0 {
		assignment += ", with the sections: " + strings.Join(titles, "; ")
	}
	assignment += "."
	lacks, untouched := shortcomings(kind, doc.Outline)
	switch {
	case untouched && f.wasWritten(kind):
		return f.toWrite(Held, name+" was written before, and is now missing or empty",
			"Restore "+file+" from git's history, or write it again.")
	case untouched:
		return f.toWrite(Waiting, name+" is not written yet", assignment)
	case len(lacks) > 0:
		return f.toWrite(Held, name+" "+strings.Join(lacks, "; "), assignment)
	}
	return pass
}

// shortcomings lists what a document lacks, and reports whether it says nothing at all.
func shortcomings(kind *record.Document, o *record.Outline) (lacks []string, untouched bool) {
	if o == nil ||
		!slices.ContainsFunc(o.Sections, func(s record.Section) bool { return s.Filled }) && len(o.Tasks) == 0 &&
			!o.Filled {
		return nil, true
	}
	isTasks := kind.Names[0] == record.FileTasks
	if isTasks && slices.ContainsFunc(o.Tasks, func(t record.Task) bool { return !t.Placeholder }) {
		return nil, false
	}
	if isTasks {
		return []string{`has no task; write each as "- [ ] 1. What to do"`}, false
	}
	for _, h := range kind.Headings {
		switch s := o.Find(h); {
		case s == nil:
			lacks = append(lacks, fmt.Sprintf("has no section %q%s", h.Title, nearestHeading(h, o)))
		case !s.Filled:
			lacks = append(lacks, fmt.Sprintf("has only placeholders under %q (line %d)", s.Title, s.Line))
		}
	}
	return lacks, false
}

func nearestHeading(h record.Heading, o *record.Outline) string {
	words := make([]string, len(o.Sections))
	for i, s := range o.Sections {
		words[i] = s.Words
	}
	for _, spelling := range h.Spellings {
		near := suggest.Nearest(spelling, words)
		i := slices.IndexFunc(o.Sections, func(s record.Section) bool {
			return s.Level > 1 && (near != "" && s.Words == near || strings.Contains(s.Words, spelling))
		})
		if i >= 0 {
			return fmt.Sprintf(" (the nearest is %q, line %d)", o.Sections[i].Title, o.Sections[i].Line)
		}
	}
	return ""
}

// omitted reports whether a document that its tool need not write is absent, and was not taken away.
func (f *facts) omitted(kind *record.Document) bool {
	if !kind.Optional || len(f.Item.Present(kind)) > 0 || f.rewrites(kind) {
		return false
	}
	return f.decisions.last(func(d decision) bool {
		return d.Token == record.TokenAccept && slices.Contains(d.Files.Paths(), kind.Names[0])
	}) == nil
}

// wasWritten reports whether the target has a document, or a person has
// approved something that came after it.
func (f *facts) wasWritten(kind *record.Document) bool {
	g := GraphOf(f.Graph)
	return f.rewrites(kind) || f.decisions.last(func(d decision) bool {
		return d.Kind == record.KindApproval && d.Token == record.TokenAccept && len(d.Nodes) > 0 &&
			g.Before(f.node.ID, d.Nodes[0])
	}) != nil
}

// rewrites reports whether the branch edits or deletes a document that its base has.
func (f *facts) rewrites(kind *record.Document) bool {
	return slices.ContainsFunc(f.Diff, func(c record.FileChange) bool {
		name, ok := strings.CutPrefix(c.Path, f.DocumentsDir()+"/")
		return ok && c.Old != "" && slices.Contains(kind.Names, name)
	})
}

// toWrite gives a piece of writing to the writer's runner for as long as its
// budget lasts, and otherwise to whoever drives the item.
func (f *facts) toWrite(status Status, reason, assignment string) answer {
	v := answer{
		Status:     status,
		Reason:     reason,
		Actor:      Agent,
		Assignment: assignment,
		Roles:      []record.Role{record.Writer},
	}
	if status == Held {
		v.merge = mergeRefused
	}
	if !f.Runner(record.Writer).Unattended() {
		return v
	}
	// Each decision by a person renews the budget.
	if drafts := f.drafts(); drafts >= f.Config.Items.MaxDrafts*max(len(f.decisions), 1) {
		v.Status, v.Actor, v.outcome, v.state = Held, Human, onBudgetSpent, f.node.State
		v.Reason = fmt.Sprintf("after %s by the writer: %s", phrase.Count(drafts, "draft"), reason)
		v.Assignment += " Do it yourself, or give the writer guidance and more drafts: " + f.Command(
			"signoff --iterate-do --reason WHAT",
		)
		return v
	}
	v.Status, v.Action = Owed, Write
	return v
}

func (f *facts) drafts() (n int) {
	for _, c := range f.Bundle.Telemetry.With().Calls {
		if c.Role == record.Writer && c.Ending == record.Answered {
			n++
		}
	}
	return n
}

// checkRevised holds work that a person sent back until it has changed.
func checkRevised(f *facts, use Use) answer {
	if f.skip(GraphOf(f.Graph).Node(use.Approval)) != nil {
		return pass
	}
	d := f.objection(use.Approval)
	if d == nil {
		return pass
	}
	reason := "nothing has changed since changes were requested by " + asked(d)
	if f.node.Produces == "" {
		return answer{
			Status:     Held,
			Reason:     reason,
			Actor:      Agent,
			Assignment: "Make the changes, in a new PR loop or in the item's documents.",
		}
	}
	return f.toWrite(Held, reason, "Revise "+f.PathOf(f.Item.FileOf(f.node.Produces))+".")
}
