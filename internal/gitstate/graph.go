package gitstate

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/gitstate/gitcmd"
	"github.com/git-pdca/gh-pdca/internal/gitstate/objects"
	"github.com/git-pdca/gh-pdca/internal/proc"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// Graph answers questions about how commits descend from one another.
type Graph struct {
	// Shallow is set in a clone that lacks the start of its history.
	Shallow bool

	git   gitcmd.Git
	store *objects.Store
}

// Range is the commits that one head has and its base lacks.
//
//	A---B---C---D  base
//	 \       \
//	  P---Q---M---R  head      Commits: R, M, Q, P      MergeBases: C
type Range struct {
	// Commits start at the head.
	Commits []record.ObjectID
	// MergeBases has one entry unless the histories are unrelated or criss-crossed.
	MergeBases []record.ObjectID
}

// Between returns the range from base to head.
func (g *Graph) Between(ctx context.Context, base, head record.ObjectID) (Range, error) {
	h, err := g.Since(ctx, base, head)
	if err != nil {
		return Range{}, err
	}
	return h.Range(ctx, head)
}

// Since reads the history of any number of heads with one git process at most.
func (g *Graph) Since(ctx context.Context, base record.ObjectID, heads ...record.ObjectID) (*History, error) {
	h := &History{graph: g, base: base, parents: map[record.ObjectID][]record.ObjectID{}}
	heads = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(heads))), func(head record.ObjectID) bool {
		return head == base
	})
	if len(heads) == 0 {
		return h, nil
	}
	if len(heads) == 1 {
		line, short := g.shortLine(base, heads[0])
		for _, c := range line {
			h.parents[c.ID] = c.Parents
		}
		if short {
			return h, nil
		}
	}
	var revisions strings.Builder
	for _, head := range heads {
		revisions.WriteString(string(head) + "\n")
	}
	out, err := g.git.Feed(ctx, revisions.String()+"^"+string(base)+"\n", "rev-list", "--parents", "--stdin")
	if err != nil {
		return nil, err
	}
	for line := range strings.Lines(out) {
		ids := objectIDs(strings.Fields(line))
		h.parents[ids[0]] = ids[1:]
	}
	return h, nil
}

// OwnCommits lists the commits that head has and base lacks, parents first and without merges.
// In the picture of Range, those are P, Q and R.
func (g *Graph) OwnCommits(ctx context.Context, base, head record.ObjectID) ([]Commit, error) {
	commits, short := g.shortLine(base, head)
	slices.Reverse(commits)
	if !short {
		ids, err := g.git.Lines(ctx,
			"rev-list", "--reverse", "--topo-order", "--no-merges", string(head), "^"+string(base), "--")
		if err != nil {
			return nil, err
		}
		if commits, err = g.store.Commits(objectIDs(ids)); err != nil {
			return nil, err
		}
	}
	trees := make([]record.ObjectID, len(commits))
	for i, c := range commits {
		trees[i] = c.Tree
	}
	return commits, g.store.Preload(trees) // Each caller compares them.
}

// Touching lists the commits on tip's first-parent line that changed a path, oldest first.
func (g *Graph) Touching(ctx context.Context, tip record.ObjectID, file string) ([]record.ObjectID, error) {
	ids, err := g.git.Lines(ctx, "rev-list", "--first-parent", string(tip), "--", file)
	if err != nil {
		return nil, err
	}
	slices.Reverse(ids)
	return objectIDs(ids), nil
}

// Independent drops each commit that another of them holds, and keeps the order.
//
//	A---B---C
//	 \
//	  P          Of P, B and C it keeps P and C.
func (g *Graph) Independent(ctx context.Context, ids []record.ObjectID) ([]record.ObjectID, error) {
	args := []string{"merge-base", "--independent"}
	for _, id := range ids {
		args = append(args, string(id))
	}
	tips, err := g.git.Lines(ctx, args...)
	if err != nil {
		return nil, err
	}
	var kept []record.ObjectID
	for _, id := range ids {
		if slices.Contains(tips, string(id)) && !slices.Contains(kept, id) {
			kept = append(kept, id)
		}
	}
	return kept, nil
}

// CommonAncestor returns a merge base of two commits, or "" if they have none.
func (g *Graph) CommonAncestor(ctx context.Context, a, b record.ObjectID) (record.ObjectID, error) {
	id, err := g.git.Line(ctx, "merge-base", string(a), string(b))
	if proc.ExitCode(err) == 1 {
		return "", nil
	}
	return record.ObjectID(id), err
}

// History is the commits that some heads have and one base lacks.
type History struct {
	graph   *Graph
	base    record.ObjectID
	parents map[record.ObjectID][]record.ObjectID
}

// Range returns the range of one of the heads. In a shallow clone that is cut
// off before it meets the base, it is an error.
func (h *History) Range(ctx context.Context, head record.ObjectID) (Range, error) {
	own, forks := h.walk(head)
	isRoot := func(id record.ObjectID) bool { return len(h.parents[id]) == 0 }
	if h.graph.Shallow && slices.ContainsFunc(own, isRoot) {
		return Range{}, errors.New("this shallow clone ends before the change's base; run git fetch --unshallow")
	}
	if len(forks) < 2 {
		return Range{Commits: own, MergeBases: forks}, nil
	}
	// A fork that is an ancestor of another is no merge base, and only git has the base's history to tell.
	bases, err := h.graph.git.Lines(ctx, "merge-base", "--all", string(h.base), string(head))
	if err != nil {
		return Range{}, err
	}
	return Range{Commits: own, MergeBases: objectIDs(bases)}, nil
}

// walk follows parents from a head. It returns the head's own commits, and the forks:
// each commit of the base at which the walk stopped.
//
//	A---B---C---D  base
//	 \       \
//	  P---Q---M---R  head      own: R, M, Q, P      forks: C, A
func (h *History) walk(head record.ObjectID) (own, forks []record.ObjectID) {
	seen := map[record.ObjectID]bool{}
	for queue := []record.ObjectID{head}; len(queue) > 0; queue = queue[1:] {
		id := queue[0]
		if seen[id] {
			continue
		}
		seen[id] = true
		parents, isOwn := h.parents[id]
		if !isOwn {
			forks = append(forks, id)
			continue
		}
		own = append(own, id)
		queue = append(queue, parents...)
	}
	return own, forks
}

// Changing returns the heads that have a directory in a state which they did not take from the base.
// It does not open the directory. With the directory's version under each commit:
//
//	A-------B  base
//	1\      2\
//	  P       Q
//	  1       3        Q changes it. P does not, although it differs from the base's tip.
func (h *History) Changing(heads []Branch, dir string) ([]Branch, error) {
	forksOf := make([][]record.ObjectID, len(heads))
	for i, head := range heads {
		_, forksOf[i] = h.walk(head.Tip.ID)
	}
	forks := slices.Concat(forksOf...)
	slices.Sort(forks)
	commits, err := h.graph.store.Commits(slices.Compact(forks))
	if err != nil {
		return nil, err
	}
	for _, head := range heads {
		commits = append(commits, head.Tip)
	}
	versionIn, err := h.graph.versionsOf(dir, commits)
	if err != nil {
		return nil, err
	}
	var changing []Branch
	for i, head := range heads {
		version := versionIn[head.Tip.ID]
		taken := slices.ContainsFunc(forksOf[i], func(fork record.ObjectID) bool { return versionIn[fork] == version })
		if version != "" && !taken {
			changing = append(changing, head)
		}
	}
	return changing, nil
}

// versionsOf maps each commit to the id that a directory has in it, or to "" where it is absent.
func (g *Graph) versionsOf(dir string, commits []Commit) (map[record.ObjectID]record.ObjectID, error) {
	trees := make([]record.ObjectID, len(commits))
	for i, c := range commits {
		trees[i] = c.Tree
	}
	dirs, err := g.store.Subtrees(trees, dir)
	if err != nil {
		return nil, err
	}
	versions := make(map[record.ObjectID]record.ObjectID, len(commits))
	for i, c := range commits {
		versions[c.ID] = dirs[i]
	}
	return versions, nil
}
