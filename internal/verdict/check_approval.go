package verdict

import (
	"fmt"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
)

func checkSelection(f *facts, _ Use) answer {
	if f.BriefErr != nil {
		return checkBrief(f, Use{})
	} else if f.Brief == nil {
		return answer{
			Status:     Held,
			Reason:     "it has no " + record.FileBriefText,
			Assignment: "Begin the work item; its documents are kept.",
			Command:    fmt.Sprintf("%s start %s --item", f.Program, f.ID),
		}
	}
	if d := f.approval(f.node.ID); d != nil {
		return answer{Status: Pass, Reason: "chosen by " + said(d.Note)}
	}
	v := answer{
		Status:  Waiting,
		Reason:  "nobody has chosen this item's phases",
		asks:    true,
		Command: f.Command("graph select"),
		Assignment: "Choose the phases. By default all run but brainstorming, and the documents are discussed in a pull request;\n" +
			"add --skip NODES --reason WHY, --brainstorm or --on ticket to change that.",
	}
	if f.decisions.last(decision.selects) != nil {
		v.Reason, v.merge = "the choice of phases is stale: "+record.FileBriefText+" or the decisions changed since", mergeRefused
	}
	return v
}

func checkApproval(f *facts, _ Use) answer {
	files := f.toApprove(f.node.ID)
	if d := f.objection(f.node.ID); d != nil {
		return answer{
			Status:     Held,
			Reason:     "nothing has changed since changes were requested by " + asked(d),
			Actor:      Agent,
			Assignment: "Make the changes.",
		}
	}
	if f.rehearsed() {
		return checkAccept(f, Use{})
	}
	if d := f.approval(f.node.ID); d != nil {
		return answer{Status: Pass, Reason: "approved by " + said(d.Note)}
	}
	if files == nil {
		return answer{Status: Pass, Reason: "its documents were skipped", Skipped: true}
	}
	toRead := strings.Join(files, " and ")
	if len(files) > 2 {
		toRead = phrase.List(files)
	}
	v := answer{
		Status:  Waiting,
		Reason:  "nobody has approved " + phrase.List(files),
		asks:    true,
		Command: f.Command(acceptWords),
		Assignment: fmt.Sprintf("Read %s in %s, then approve, or send it back with --iterate-do --reason WHAT.",
			toRead, f.DocumentsDir()),
	}
	if f.node.ID == NodeHumanApproval {
		v.Reason = "nobody has approved the finished work"
		v.Assignment = "Read the summary (" + f.Command("show") + "), then decide."
	}
	approvedHere := func(d decision) bool { return d.Token == record.TokenAccept && slices.Contains(d.Nodes, f.node.ID) }
	if d := f.decisions.last(approvedHere); d != nil {
		v.merge = mergeRefused
		f.remark("the approval by %s is stale: %s", d.By, f.changedSince(d))
	}
	return v
}

// toApprove lists the documents that were written since the last node that asks
// a person. It is nil only if each was skipped by a person, or omitted.
func (f *facts) toApprove(node record.NodeID) []string {
	var files []string
	g := GraphOf(f.Graph)
	for _, n := range g.Nodes[:g.index(node)] {
		switch {
		case n.Asks():
			files = nil
		case n.Produces != "" && !n.Optional && f.skip(&n) == nil:
			if kind := f.Item.Folder.Kind(n.Produces); !f.omitted(kind) {
				files = slices.Concat(files, []string{f.Item.FileOf(n.Produces)}, f.Item.supporting(kind))
			}
		case n.ID == NodeImplementation:
			files = append(files, record.FileSummaryText)
		}
	}
	return files
}

// ToApprove lists the files that a person reads before answering at a node.
func ToApprove(s *Snapshot, node record.NodeID) []string { return derive(s).toApprove(node) }

// shown lists the nodes that ask about a file which the branch changes.
func shown(s *Snapshot) []record.NodeID {
	f, g := derive(s), GraphOf(s.Graph)
	var nodes []record.NodeID
	for _, n := range g.Nodes {
		files := f.toApprove(n.ID)
		switch {
		case !n.Asks():
			continue
		case n.ID == g.Start:
			files = []string{record.FileBriefText}
		// A summary of other content than today's shows nothing of today's loops.
		case n.ID == NodeHumanApproval && checkSummary(f, Use{}).Status == Pass:
			files = []string{record.FileSummary}
		case n.ID == NodeHumanApproval:
			continue
		}
		changed := s.Diff.Paths()
		if slices.ContainsFunc(files, func(name string) bool { return slices.Contains(changed, s.PathOf(name)) }) {
			nodes = append(nodes, n.ID)
		}
	}
	return nodes
}

func (f *facts) changedSince(d *record.Decision) string {
	if d.Brief != f.Binding.Brief {
		return record.FileBriefText + " changed since"
	}
	if names := Approved(f.Snapshot, f.node.ID).Since(d.Files); len(d.Files) > 0 && len(names) > 0 {
		return phrase.List(names) + " changed since"
	}
	return "what it approved has changed since"
}

// Approved lists the files that an approval at a node covers. A
// decision keeps the list, unsigned, to explain itself once it is stale.
func Approved(s *Snapshot, node record.NodeID) record.Change {
	var files record.Change
	g := GraphOf(s.Graph)
	for _, n := range g.Nodes[:g.index(node)] {
		if n.Produces != "" && !n.Optional {
			kind := s.Item.Folder.Kind(n.Produces)
			for _, name := range slices.Concat(s.Item.Present(kind), s.Item.supporting(kind)) {
				files = append(
					files,
					record.FileChange{Path: name, NewMode: record.ModeFile, New: s.Item.Documents[name].Blob},
				)
			}
		}
	}
	if g.Before(NodeImplementation, node) {
		files = append(files, s.Item.Evidence...)
	}
	return files
}
