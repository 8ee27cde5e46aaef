package orchestrate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// stack builds each loop on prerequisites that have passed everything but
// sign-off, so a run needs nobody. Here c needs a and b:
//
//	  A         a
//	 / \
//	M   J---C   c, which starts at J, the join of a and b
//	 \ /
//	  B         b (M is the target)
//
// Its invariants hold at the end of every run:
//
//   - Start. A loop that passed is built on the target and on exactly the
//     judged work of its unlanded prerequisites. So a prerequisite that is
//     changed or lands moves what stands on it, and one that is rejected holds it.
//   - Fold. The run's integration line only grows. Its tree is the target with
//     each loop that passed and nothing else, and its parents are their own commits.
//     No gate that passes on the target and on each of those loops fails on it.
//   - Resume. Both are derived from the loops' commits, so a resumed run puts
//     finished work back, and builds none of it again.
type stack struct {
	*batch
	mu sync.Mutex
	// joins holds a start point for each list of prerequisites, which a whole wave shares.
	joins map[string]func() (gitstate.Commit, error)
	// red holds, for each tree that was gated, the gates that stop it.
	red map[record.ObjectID]func() ([]record.GateResult, error)
}

const lineTrailer = "Pdca-Line: "

func newStack(b *batch) *stack {
	return &stack{
		batch: b,
		joins: map[string]func() (gitstate.Commit, error){},
		red:   map[record.ObjectID]func() ([]record.GateResult, error){},
	}
}

// ownStartPoint leaves a loop where it is, if nothing else in the run has to do with it.
func (b *batch) ownStartPoint(j *job) (gitstate.Commit, bool) {
	if j.view == nil || !b.graph.Alone(j.id) || j.view.Loop.NeedsRestack() || len(j.view.Loop.Under) > 0 {
		return gitstate.Commit{}, false
	}
	return j.view.Loop.MergeBase, true
}

func (s *stack) startPoint(ctx context.Context, p *load.Project, j *job) (gitstate.Commit, error) {
	_, repaired := s.repairs.of[j.id]
	if own, ok := s.ownStartPoint(j); ok && !repaired {
		return own, nil
	}
	key := fmt.Sprint(s.graph.Needs(j.id))
	s.mu.Lock()
	if s.joins[key] == nil {
		s.joins[key] = sync.OnceValues(func() (gitstate.Commit, error) { return s.join(ctx, p, j.id) })
	}
	join := s.joins[key]
	s.mu.Unlock()
	start, err := join()
	if err != nil {
		j.curable = fault.KindOf(err) == fault.Held
		return start, err
	}
	return start, s.gateJoin(ctx, j, start)
}

// join returns a commit with the target M and all that a loop needs. It writes one only if none has it all:
//
//	M---A---B  B will do      M---A---J  J is written
//	                           \     /
//	                            B---'
func (s *stack) join(ctx context.Context, p *load.Project, id record.LoopID) (gitstate.Commit, error) {
	below := s.passedUnlanded(s.graph.Below(id))
	if len(below) == 0 {
		return p.Base.Tip, nil
	}
	// The last may already be built on all the others.
	if top := below[len(below)-1].view.Loop; len(top.Under) == len(below)-1 {
		return top.Branch.Tip, nil
	}
	tree, conflicting, err := overlay(ctx, p, below)
	if conflicting != nil {
		return gitstate.Commit{}, fault.Heldf("it needs %s, which %w", conflicting.id.Short(), err)
	}
	if err != nil {
		return gitstate.Commit{}, err
	}
	parents, err := p.Repo.Independent(ctx, tips(below, p.Base.Tip.ID))
	if err != nil {
		return gitstate.Commit{}, err
	}
	return p.Repo.WriteCommit(ctx, tree, parents, subject(p, "join "+names(below))+"\n")
}

// overlay lays each loop's own work over the target. It returns the first that
// does not fit, with an error that says what that loop does.
func overlay(ctx context.Context, p *load.Project, jobs []*job) (tree record.ObjectID, conflicting *job, err error) {
	layers := make([]gitstate.Layer, len(jobs))
	for i, j := range jobs {
		layers[i] = gitstate.Layer{From: j.view.Loop.MergeBase.Tree, To: j.view.Loop.Branch.Tip.Tree}
	}
	tree, err = p.Repo.Overlay(ctx, p.Base.Tip, layers...)
	conflict, ok := errors.AsType[*gitstate.ConflictError](err)
	if !ok {
		return tree, nil, err
	}
	conflicting = jobs[conflict.Layer]
	for _, other := range jobs[:conflict.Layer] {
		for _, f := range other.view.Snapshot.Change {
			if len(conflict.Files) == 0 || f.Path != conflict.Files[0] {
				continue
			}
			field := string(record.FieldConflictsWith) + ": " + other.id.Short()
			mend := fmt.Sprintf("add %q to the brief of %s", field, conflicting.id.Short())
			return "", conflicting, fmt.Errorf("changes the same lines as %s, in %s; %s",
				other.id.Short(), phrase.List(conflict.Files), mend)
		}
	}
	return "", conflicting, fmt.Errorf("conflicts with %s in %s; rebase it", p.Base.Name, phrase.List(conflict.Files))
}

func tips(jobs []*job, also record.ObjectID) []record.ObjectID {
	var ids []record.ObjectID
	for _, j := range jobs {
		ids = append(ids, j.view.Loop.Branch.Tip.ID)
	}
	return append(ids, also)
}

func names(jobs []*job) string {
	short := make([]string, len(jobs))
	for i, j := range jobs {
		short[i] = j.id.Short()
	}
	return phrase.List(short)
}

func (s *stack) finish(_ context.Context, j *job) (bool, error) {
	return needsOnlySignoff(j.view), whyIncomplete(j)
}

// needsOnlySignoff reports whether a loop has passed everything but sign-off.
// One with an open finding that a rebuild should fix has not.
func needsOnlySignoff(v *load.View) bool {
	for _, f := range v.Open() {
		if f.Kind == record.Impl {
			return false
		}
	}
	return v.Done() || v.Node() == verdict.NodeApproval && v.Status() == verdict.Waiting
}

// whyIncomplete says why a loop is not complete.
func whyIncomplete(j *job) error {
	if j.view.Status() == verdict.Owed && !j.asked {
		return fault.Heldf("%s", j.view.Reason())
	}
	return j.view.Err()
}

// end checks that each loop is still what was judged, and folds them into the line.
func (s *stack) end(ctx context.Context) (string, error) {
	p := s.project()
	for _, j := range s.passedUnlanded(s.graph.Order()) {
		if !j.passed {
			continue
		}
		err := s.requireUnchanged(ctx, j)
		switch {
		case fault.KindOf(err) == fault.Held:
			s.withdraw(j, err)
		case err != nil:
			return "", err
		}
	}
	tree, err := s.integrate(ctx)
	if err != nil {
		return "", err
	}
	return s.fold(ctx, p, tree, s.passedUnlanded(s.graph.Order()))
}

// requireUnchanged holds a loop whose branch has been given other content, or a rejection, since it passed.
func (s *stack) requireUnchanged(ctx context.Context, j *job) error {
	judged := j.view
	now, err := judged.Loop.Repo.Resolve(judged.Loop.Branch.Ref)
	if err == nil && now.ID == judged.Loop.Branch.Tip.ID {
		return nil
	}
	if err := s.load(ctx, judged.Loop.Project, j); err != nil {
		return err
	}
	if j.view == nil || j.view.Snapshot.Binding != judged.Snapshot.Binding || !needsOnlySignoff(j.view) {
		return fault.Heldf("its branch changed during the run, after it was judged; run the command again")
	}
	j.err = whyIncomplete(j)
	return nil
}

// withdraw holds a loop that had passed, and all that stands on it.
func (s *stack) withdraw(j *job, why error) {
	j.passed, j.err = false, why
	for _, above := range s.passedUnlanded(s.graph.Above(j.id)) {
		above.blocker = j.id
		s.block(above)
	}
}

// fold adds a commit with tree to the line. It uses no checkout, so nothing that a gate left behind can get in.
// The commit's parents are the line's last commit and the tips of the loops that passed:
//
//	M---A---B   b needs a (M is the target)
//	     \   \
//	      L1--L2   the line: a passed in the first run, and b in the second
func (s *stack) fold(ctx context.Context, p *load.Project, tree record.ObjectID, passed []*job) (string, error) {
	name := record.LinePrefix + s.name
	line, err := p.Repo.FindBranch(name, gitstate.Heads)
	switch {
	case errors.Is(err, gitstate.ErrNotFound):
		if len(passed) == 0 || len(passed) == 1 && s.plan == nil {
			return "", nil
		}
		line = gitstate.Branch{Name: name, Ref: gitstate.Heads + name}
	case err != nil:
		return "", err
	case !line.Tip.HasTrailer(lineTrailer + s.name):
		return "", fault.Heldf(
			"%s ends in a commit that no run made; move that to a loop of its own, and delete the branch", name)
	case line.Tip.Tree == tree:
		return name, nil
	}
	parents, err := p.Repo.Independent(ctx, tips(passed, p.Base.Tip.ID))
	if err != nil {
		return "", err
	}
	if line.Tip.ID != "" {
		parents = append([]record.ObjectID{line.Tip.ID}, parents...)
	}
	what := fmt.Sprintf("fold %s onto %s", phrase.Count(len(passed), "loop"), p.Base.Name)
	message := fmt.Sprintf("%s\n\n%s\n\n%s%s\n", subject(p, what), names(passed), lineTrailer, s.name)
	c, err := p.Repo.WriteCommit(ctx, tree, parents, message)
	if err != nil {
		return "", err
	}
	return name, p.Repo.Advance(ctx, line, c, func(string) bool { return false })
}

// subject words a commit that belongs to no one loop.
func subject(p *load.Project, what string) string {
	return cmp.Or(p.Config.Commits.Prefix, "pdca:") + " " + what
}
