package driver

import (
	"context"
	"errors"
	"fmt"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/suggest"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// Loop is a handle on one loop at one head. It is not safe for concurrent use.
type Loop struct {
	*Project
	// ID is empty for a branch that has no loop.
	ID record.LoopID
	// Branch is the head. Its Tip follows our own commits.
	Branch gitstate.Branch
	// Onto is what the branch would be merged into, and Target where the
	// change finally lands. They differ when Onto is a lower loop's branch.
	Onto, Target gitstate.Branch
	MergeBase    gitstate.Commit
	// Under lists the unlanded loops that the branch carries below its own.
	Under  []record.LoopID
	Landed bool
	// Imported marks another tool's history. It is Landed too, so nothing drives it.
	Imported bool

	// Pull, Attested and Resolved are what the caller read from GitHub.
	Pull     *Pull
	Attested []*record.Decision
	Resolved bool

	// commits are the branch's own, as they were when the loop was found.
	commits  []record.ObjectID
	problems []string
	// remedy is the command that mends the first problem, if one does.
	remedy   string
	detached bool
	// running is set inside the driver loop. There the Tip's tree can be ahead of
	// its commit for a moment, and is then unsaved.
	running bool
	unsaved *unsaved
	locked  bool
	item    itemRole
	// reported is set for an unmerged loop that only the ledger knows.
	reported bool
}

// Detach makes the loop's commits move no ref and touch no file: they are
// seen only through this handle.
func (l *Loop) Detach() { l.detached = true }

// Dir is the loop's directory.
func (l *Loop) Dir() string { return l.ID.Dir(l.Root()) }

func (l *Loop) scope() record.Scope {
	if l.ID == "" {
		return record.Scope{}
	}
	return record.ScopeOf(l.Root(), l.ID)
}

// ErrNoLoop means that a name, or the current branch, has no loop.
var ErrNoLoop = errors.New("no loop")

// Loop finds the loop with a name, or the current branch's when name is empty.
func (p *Project) Loop(ctx context.Context, name string) (*Loop, error) {
	if name == "" {
		l, err := p.Current(ctx)
		if err == nil && l.ID == "" {
			return nil, fault.Usagef("this branch has %w; begin one with git pdca start NAME, or name one from git pdca status", ErrNoLoop)
		}
		return l, err
	}
	id, err := record.ParseLoopID(name)
	if err != nil {
		return nil, fault.Usagef("%w", err)
	}
	l, err := p.findNamed(ctx, id)
	if errors.Is(err, ErrNoLoop) {
		if reported, err := p.Reported(id.PRLoop()); reported != nil || err != nil {
			return reported, err
		}
		names, listErr := p.Names(ctx)
		return nil, errors.Join(fault.Usagef("%w%s", err, suggest.Hint(name, names)), listErr)
	}
	return l, err
}

// Current returns the handle on what is checked out, which may have no loop.
// A branch that was merged whole still answers for the loop it was made for.
func (p *Project) Current(ctx context.Context) (*Loop, error) {
	l, err := p.LoopOn(ctx, p.Head, p.Base)
	if err != nil || l.ID != "" || len(l.commits) > 0 || p.Head.Name == p.Base.Name || !record.IsName(p.Head.Name) {
		return l, err
	}
	id := record.LoopID(p.Head.Name).PRLoop()
	if l.Landed, err = p.Has(p.Head.Tip.Tree, id); l.Landed {
		l.ID = id
	}
	return l, err
}

// Find returns a loop wherever it is: landed, checked out, on another branch or imported.
func (p *Project) Find(ctx context.Context, id record.LoopID) (*Loop, error) {
	if id.IsItem() {
		return p.findItem(ctx, id)
	}
	if landed, err := p.Has(p.Base.Tip.Tree, id); err != nil {
		return nil, err
	} else if landed {
		return p.landedLoop(id), nil
	}
	try := func(b gitstate.Branch) (*Loop, error) {
		if has, err := p.Has(b.Tip.Tree, id); err != nil || !has {
			return nil, err
		}
		l, err := p.LoopOn(ctx, b, p.Base)
		if err != nil || l.ID != id {
			return nil, err
		}
		return l, nil
	}
	if l, err := try(p.Head); l != nil || err != nil {
		return l, err
	}
	if usual, err := p.Repo.FindBranch(id.Branch(), gitstate.Heads, gitstate.Origin); err == nil {
		if l, err := try(usual); l != nil || err != nil {
			return l, err
		}
	} else if !errors.Is(err, gitstate.ErrNotFound) {
		return nil, err
	}
	branches, err := p.branchesWith(ctx, id)
	if err != nil {
		return nil, err
	}
	for _, b := range branches {
		if l, err := try(b); l != nil || err != nil {
			return l, err
		}
	}
	if l, err := p.Reported(id); err != nil || l != nil && l.Landed {
		return l, err
	}
	return p.findImported(id)
}

func (p *Project) landedLoop(id record.LoopID) *Loop {
	return &Loop{Project: p, ID: id, Branch: p.Base, Onto: p.Base, Target: p.Base, MergeBase: p.Base.Tip, Landed: true}
}

// LoopOn returns the handle on a branch, judged against onto. Its loop is the
// one whose graph-state.json it adds.
func (p *Project) LoopOn(ctx context.Context, branch, onto gitstate.Branch) (*Loop, error) {
	history, err := p.Repo.Since(ctx, onto.Tip.ID, branch.Tip.ID)
	if err != nil {
		return nil, err
	}
	return p.loopIn(ctx, history, branch, onto)
}

func (p *Project) loopIn(ctx context.Context, history *gitstate.History, branch, onto gitstate.Branch) (*Loop, error) {
	span, err := history.Range(ctx, branch.Tip.ID)
	if err != nil {
		return nil, err
	}
	if len(span.MergeBases) == 0 {
		return nil, fault.Heldf("%s shares no history with %s; name its target with --base", describe(branch), onto.Name)
	}
	l := &Loop{Project: p, Branch: branch, Onto: onto, Target: onto, commits: span.Commits}
	if len(span.MergeBases) > 1 {
		l.problems = append(l.problems, fmt.Sprintf("%s has more than one merge base with %s; merge or rebase onto %[2]s", describe(branch), onto.Name))
	}
	if l.Branch.Tip, err = p.Repo.Commit(branch.Tip.ID); err != nil {
		return nil, err
	}
	if l.MergeBase, err = p.Repo.Commit(span.MergeBases[0]); err != nil {
		return nil, err
	}
	own, landed, err := l.added()
	switch {
	case err != nil:
		return nil, err
	case len(own) == 0 && len(landed) > 0:
		l.ID, l.Landed = landed[0], true
		return l, nil
	case len(own) == 0:
		return l, l.adoptItem()
	case len(own) == 1 && len(landed) == 0:
		l.ID = own[0]
	default:
		if err := l.unstack(own, landed); err != nil {
			return nil, err
		}
	}
	if err := l.findTarget(); err != nil {
		return nil, err
	}
	return l, l.auditDecisions()
}

// added lists the PR loops that the branch adds, apart from and among those on its target.
func (l *Loop) added() (own, landed []record.LoopID, err error) {
	diff, err := l.Repo.DiffIn(l.MergeBase.Tree, l.Branch.Tip.Tree, l.Root())
	if err != nil {
		return nil, nil, err
	}
	for _, f := range diff {
		id, ok := record.LoopAt(l.Root(), f.Path)
		if !ok || id.IsItem() || f.Old != "" || f.NewMode != record.ModeFile {
			continue
		}
		if spent, err := l.Has(l.Onto.Tip.Tree, id); err != nil {
			return nil, nil, err
		} else if spent {
			landed = append(landed, id)
		} else {
			own = append(own, id)
		}
	}
	return own, landed, nil
}

func describe(b gitstate.Branch) string {
	if b.Name == "" {
		return "commit " + b.Tip.ID.Short()
	}
	return b.Name
}

// flags are what a command needs to find this loop again.
func (l *Loop) flags() string {
	if l.Pull != nil && !l.Branch.IsLocal() {
		return fmt.Sprintf(" --pr %d", l.Pull.Number)
	}
	var flags string
	if l.ID != "" && !l.Landed && (l.Branch.Ref != l.Head.Ref || l.item.visiting) {
		flags += " --loop " + l.typedName()
	}
	if l.Onto.Name != l.Default.Name {
		flags += " --base " + verdict.ShellWord(l.Onto.Name)
	}
	return flags
}
