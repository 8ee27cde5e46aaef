package verdict

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// Item is the part of a Snapshot that the work-item graph's checks read.
type Item struct {
	Folder record.Folder
	// Documents are those that exist, by their names within the folder.
	Documents map[string]Document
	// Evidence lists the files below evidence/ that are not empty, in path order.
	Evidence record.Change
	// Loops are sorted by id.
	Loops []record.InnerLoop
	// Work has the tasks of each loop that is accepted or has landed.
	Work map[record.LoopID]record.TaskWork
	// Ledger lists the ledger commits that were read. It is empty when the
	// clone's ledger does not know the item.
	Ledger []record.ObjectID
	// Repo is this repository's "<owner>/<repo>", if a document declares any.
	Repo string
	// Settled is the answer of Settled. The documents are then not read, and
	// the gates and roles are those on record.
	Settled bool
}

// Settled reports whether a person's final approval is of exactly today's
// content, and no force ever let them give it early. Every node passed then,
// and a later policy or parser does not reopen the item.
func Settled(s *Snapshot) bool {
	f := &facts{Snapshot: s, current: s.Current(), decisions: judgeDecisions(s)}
	d := f.approval(NodeHumanApproval)
	// On GitHub a person can name content that is not ready, so only a signed approval shows that it was.
	return slices.Contains(s.Bundle.Decisions, d) && s.Bundle.Gates != nil &&
		!slices.ContainsFunc(f.decisions, func(d decision) bool { return d.Kind == record.KindForce })
}

// Document is one of a work item's documents. It has an Outline unless Err says why not, or the item is Settled.
type Document struct {
	Blob    record.ObjectID
	Outline *record.Outline
	Err     error
}

// Code digests the changes of the item's PR loops. Its gate rows are bound to
// this, so they outlast merges and other people's commits, and no change to a loop.
func (it *Item) Code(id record.LoopID) record.Digest {
	f := record.NewFields("item-code").Add(string(id))
	for _, l := range it.Loops {
		if !l.Dropped() {
			f = f.Add(string(l.ID), string(l.Change))
		}
	}
	return f.Digest()
}

// Content digests the item's documents and code. Its reviews are bound to this.
func (it *Item) Content(id record.LoopID) record.Digest {
	f := record.NewFields("item-content").Add(string(it.Code(id)))
	for _, name := range it.Names() {
		f = f.Add(name, string(it.Documents[name].Blob))
	}
	return f.Digest()
}

// Names lists the documents that exist, in the order in which they are written.
func (it *Item) Names() []string {
	var names []string
	for _, kind := range it.Folder.Kinds() {
		names = slices.Concat(names, it.Present(&kind), it.supporting(&kind))
	}
	return names
}

// supporting lists the files that are approved with a kind of document.
func (it *Item) supporting(kind *record.Document) []string {
	names := slices.Sorted(maps.Keys(it.Documents))
	return slices.DeleteFunc(names, func(name string) bool { return !kind.IsSupportedBy(name) })
}

// DocumentsDir is the directory that has a work item's documents.
func (s *Snapshot) DocumentsDir() string { return cmp.Or(s.Item.Folder.Dir, s.Dir()) }

// PathOf returns the path of a work item's document, record or evidence, given its name.
func (s *Snapshot) PathOf(name string) string {
	if s.Item.Folder.KindOf(name) != nil {
		return s.DocumentsDir() + "/" + name
	}
	return s.Dir() + "/" + name
}

// Present lists the names under which a kind of document exists.
func (it *Item) Present(kind *record.Document) []string {
	return slices.DeleteFunc(slices.Clone(kind.Names), func(name string) bool { return it.Documents[name].Blob == "" })
}

// FileOf returns the name that a kind of document has, or would usually get.
func (it *Item) FileOf(usual string) string {
	kind := it.Folder.Kind(usual)
	return append(it.Present(kind), kind.Names[0])[0]
}

// outline returns a kind of document as it reads, or nil.
func (it *Item) outline(usual string) *record.Outline { return it.Documents[it.FileOf(usual)].Outline }

// Repos lists the repositories that the documents declare.
func (it *Item) Repos() []string {
	var repos []string
	for _, d := range it.Documents {
		if d.Outline != nil {
			repos = append(repos, d.Outline.Repos...)
		}
	}
	slices.Sort(repos)
	return slices.Compact(repos)
}

// Asks reports whether a person answers at the node.
func (n *Node) Asks() bool {
	return slices.ContainsFunc(n.Checks, func(u Use) bool { return u.Check == "approval" || u.Check == "selection" })
}

// Approves returns what a decision at a work item's node is bound to: the
// documents that come before the node and, after implementation, all the rest.
func Approves(s *Snapshot, node record.NodeID) record.Binding {
	f := record.NewFields("approval").Add(string(node), string(Approved(s, node).Digest()))
	if GraphOf(s.Graph).Before(NodeImplementation, node) {
		f = f.Add(string(s.Binding.Change))
	}
	return record.Binding{Change: f.Digest(), Brief: s.Binding.Brief}
}

// Selection is a person's answer at phase-selection, less its skips.
type Selection struct {
	Surface record.Surface
	// Optional are the optional nodes to run.
	Optional []record.NodeID
}

// Choice is the selection as a decision states it.
func (s Selection) Choice() string {
	choice := string(cmp.Or(s.Surface, record.OnPullRequest))
	for _, node := range s.Optional {
		choice += "," + string(node)
	}
	return choice
}

// chose reports whether the latest selection names a surface or an optional node.
func (f *facts) chose(word string) bool {
	d := f.decisions.last(decision.selects)
	return d != nil && slices.Contains(strings.Split(d.Choice, ","), word)
}

func (d decision) selects() bool { return d.Is(record.KindSelect) }

// Surface says where the item's documents are discussed.
func Surface(s *Snapshot) record.Surface {
	if derive(s).chose(string(record.OnTicket)) {
		return record.OnTicket
	}
	return record.OnPullRequest
}

// skip returns the decision that declares a node away, or nil. A new selection
// replaces the skips before it, and a required node has none.
func (f *facts) skip(n *Node) *record.Decision {
	if !n.Skippable {
		return nil
	}
	d := f.decisions.last(func(d decision) bool {
		return d.selects() || d.Is(record.KindSkip) && slices.Contains(d.Nodes, n.ID)
	})
	if d == nil || !slices.Contains(d.Nodes, n.ID) {
		return nil
	}
	return d
}

// skipped reports whether the node that produces a document was declared away.
func (f *facts) skipped(usual string) bool {
	g := GraphOf(f.Graph)
	i := slices.IndexFunc(g.Nodes, func(n Node) bool { return n.Produces == usual })
	return f.skip(&g.Nodes[i]) != nil
}

// Release drafts the decision that stops a work item waiting for an abandoned loop.
func Release(s *Snapshot, l record.InnerLoop) *record.Decision {
	change := record.NewFields("release").Add(string(l.ID), string(l.Change)).Digest()
	return &record.Decision{
		Kind:    record.KindRelease,
		Loop:    s.ID,
		Target:  s.Target,
		Binding: record.Binding{Change: change},
		Choice:  string(l.ID),
	}
}

// InnerLoops returns the item's loops, with those that a person has released marked.
func InnerLoops(s *Snapshot) []record.InnerLoop { return derive(s).innerLoops() }

func (f *facts) innerLoops() []record.InnerLoop {
	loops := slices.Clone(f.Item.Loops)
	for i, l := range loops {
		if l.Standing != record.LoopAbandoned {
			continue
		}
		want := Release(f.Snapshot, l)
		releases := func(d decision) bool { return !d.attested && d.Is(want.Kind) && d.Binding == want.Binding }
		if d := f.decisions.last(releases); d != nil {
			loops[i].Standing, loops[i].Reason = record.LoopReleased, fmt.Sprintf("%s; released by %s", l.Reason,
				said(d.Note))
		}
	}
	return loops
}
