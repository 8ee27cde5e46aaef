package history

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sort"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/ledger"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// Listing is a branch's whole history, for the commands that list loops.
type Listing struct {
	// Landings are newest first. In a shallow clone, they stop where its commits do.
	Landings []Landing
	// Merges are the ledger's reports of merges, by loop.
	Merges []ledger.Merged

	byLoop  map[record.LoopID]*Landing
	reports mergeCommits
}

// kept is what List keeps between runs.
type kept struct {
	Landings []Landing
	Merges   mergeCommits
	// Refusals identifies those on other branches that the landings were judged with.
	Refusals record.Digest
}

// List is Landings with no base, for a listing. A walk from one commit always finds
// the same, so it stops where the last one has been, unless a report or a refusal has changed since.
func (b Branch) List(ctx context.Context, tip record.ObjectID) (*Listing, error) {
	const key = "landings"
	cache := gitstate.OpenCache[kept](b.Repo, "history", b.Name)
	before, w := cache.Get(key), newWalk(ctx, b, tip)
	merges, err := w.readMerges(before.Merges)
	if err != nil {
		return nil, err
	}
	refusals, err := w.refusalsDigest(before.Landings)
	if err != nil {
		return nil, err
	}
	if refusals != before.Refusals {
		before.Landings = nil
	}
	sound := stillSound(before, merges)
	if len(sound) > 0 && sound[0].From == tip && len(merges) == len(before.Merges) {
		return w.listing(sound, merges)
	}
	resumeAt := make(map[record.ObjectID]int, len(sound))
	for i, l := range slices.Backward(sound) {
		resumeAt[l.From] = i
	}
	var older []Landing
	w.enough = func(next record.ObjectID) bool {
		i, known := resumeAt[next]
		if known {
			older = sound[i:]
		}
		return known
	}
	err = w.all("", tip)
	if err != nil && !errors.Is(err, ErrShallow) {
		return nil, err
	}
	landings := slices.Concat(w.found, older)
	if !b.Repo.Shallow {
		if refusals, err = w.refusalsDigest(landings); err != nil {
			return nil, err
		}
		cache.Put(key, kept{Landings: landings, Merges: merges, Refusals: refusals})
		cache.Save(key)
	}
	return w.listing(landings, merges)
}

// stillSound returns the oldest of the kept landings, which no new or withdrawn report is about.
func stillSound(before kept, merges mergeCommits) []Landing {
	if maps.Equal(before.Merges, merges) {
		return before.Landings
	}
	commits, loops := map[record.ObjectID]bool{}, map[record.LoopID]bool{}
	for _, pair := range [][2]mergeCommits{{before.Merges, merges}, {merges, before.Merges}} {
		for tree, merge := range pair[0] {
			if _, both := pair[1][tree]; !both && merge.Commit != "" {
				commits[merge.Commit], loops[merge.Loop] = true, true
			}
		}
	}
	for i, l := range slices.Backward(before.Landings) {
		named := func(id record.ObjectID) bool { return commits[id] }
		if loops[l.Loop] || named(l.Head) || slices.ContainsFunc(l.Commits, named) {
			rest := before.Landings[i:]
			for len(rest) > 0 && rest[0].From == l.From {
				rest = rest[1:]
			}
			return rest
		}
	}
	return before.Landings
}

func (w *walk) listing(landings []Landing, reports mergeCommits) (*Listing, error) {
	if err := w.inHindsight(landings); err != nil {
		return nil, err
	}
	l := &Listing{
		Landings: landings,
		Merges:   w.reported,
		reports:  reports,
		byLoop:   make(map[record.LoopID]*Landing, len(landings)),
	}
	for i, landing := range slices.Backward(landings) {
		if landing.Loop != "" {
			l.byLoop[landing.Loop] = &landings[i]
		} else if undone := l.byLoop[landing.Reverts]; undone != nil {
			undone.RevertedBy = landing.Head
		}
	}
	return l, nil
}

// Of returns a loop's newest landing, or nil.
func (l *Listing) Of(id record.LoopID) *Landing { return l.byLoop[id] }

// ByForge reports whether the report of a merge is a forge's, and not a hook's note.
func (l *Listing) ByForge(merge ledger.Merged) bool { return l.reports[merge.Tree].Commit != "" }

// Uncovered lists the commits that an audit calls uncovered, newest first.
func (l *Listing) Uncovered() []record.ObjectID {
	ids := []record.ObjectID{}
	if !slices.ContainsFunc(l.Landings, func(l Landing) bool { return l.Standing == verdict.Uncovered }) {
		return ids
	}
	for _, c := range Commits(l.Landings) {
		if c.Standing == verdict.Uncovered {
			ids = append(ids, c.ID)
		}
	}
	return ids
}

// Bringing returns the landing that brought a commit, which may be one of a merged branch, or nil.
func (l *Listing) Bringing(ctx context.Context, repo *gitstate.Repo, commit record.ObjectID) (*Landing, error) {
	var failure error
	has := func(tip record.ObjectID) bool {
		if tip == "" {
			return false
		}
		common, err := repo.CommonAncestor(ctx, tip, commit)
		failure = cmp.Or(failure, err)
		return common == commit
	}
	n := sort.Search(len(l.Landings), func(i int) bool { return !has(l.Landings[i].From) })
	// Of the landings that one merge brought, the oldest to have the commit is its own.
	for i := n - 1; i >= 0 && l.Landings[i].From == l.Landings[n-1].From; i-- {
		if landing := &l.Landings[i]; has(landing.Head) && !has(landing.Base) {
			return landing, failure
		}
	}
	return nil, failure
}
