// Package load reads commits into a verdict.Snapshot, and writes nothing that a ref can see.
//
// A Project is a repository with its policy. It finds a Loop, which is a handle
// on one subject at one head. Loading that gives a View: the snapshot, and the
// verdict on it.
package load

import (
	"cmp"
	"errors"
	"path/filepath"
	"sync/atomic"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/gates"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/ledger"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// Program is the name that commands in messages begin with.
const Program = "git pdca"

// Project is a repository with its policy.
type Project struct {
	Repo *gitstate.Repo
	// Head is what is checked out, Default holds the policy, and Base is what
	// changes are judged against.
	Head, Default, Base gitstate.Branch
	choice              baseChoice
	Policy
	// Documents are files, by their paths, that roles can read though no commit holds them.
	Documents record.Files

	// Caller is the agent that gave the command, if a front end knows of one.
	Caller record.Assistant

	// Program, Progress and Connector are as in Options.
	Program   string
	Progress  func(Event)
	Connector forge.Connector

	// These are read when they are first needed.
	listed       listedHistory
	origin       originForge
	policyInputs sharedInputs
	ledger       atomic.Pointer[ledger.Ledger]
	// still is set in a project that Still returned.
	still *stillBranches
}

// Options are what a front end tells the loader.
type Options struct {
	// Base names the branch that changes are judged against. Empty is the default branch,
	// or for a loop the target that its brief names.
	Base string
	// Head stands in for what is checked out, and Default for the default branch.
	Head, Default *gitstate.Branch
	// Rehearsal lets a repository that was never set up open, with the default policy.
	Rehearsal bool
	// Program replaces the default in the commands that a loop suggests.
	Program string
	// Connector finds the forge that a remote is on. Without one, no remote is on a forge.
	Connector forge.Connector
	// Progress hears of work as it happens, from any goroutine.
	Progress func(Event)
}

// Event is news of work in hand.
type Event struct {
	Loop record.LoopID
	// Task names a gate or a role that has started, or is Done.
	Task string
	Done bool
	// Row is a finished gate's result.
	Row *gates.Row
	// Text is a finished role's result or, with no Task, a remark.
	Text string
	// Said is the latest line that a running Task printed.
	Said string
	// Attempt, with no Task, says how far the work on the loop has come.
	Attempt *Attempt
}

// Open reads the policy of a repository. It writes nothing.
func Open(repo *gitstate.Repo, opts Options) (*Project, error) {
	p := &Project{Repo: repo, Program: cmp.Or(opts.Program, Program), Progress: opts.Progress}
	p.Connector = cmp.Or[forge.Connector](opts.Connector, forge.Nowhere{})
	var err error
	if p.Head, err = given(opts.Head, repo.Head); err != nil {
		return nil, err
	}
	if err := p.findDefault(opts); err != nil {
		return nil, err
	}
	if p.Base, err = p.Branch(opts.Base); err != nil {
		return nil, err
	}
	if opts.Base == "" && opts.Default == nil {
		p.choice = baseOpen
	}
	err = p.readPolicy()
	if opts.Rehearsal && errors.Is(err, ErrNotSetUp) {
		p.Config = config.Default()
		return p, nil
	}
	if err != nil {
		return p, err
	}
	if err := p.refuseLoopAsDefault(); err != nil {
		return nil, err
	}
	otherBase := cmp.Or(opts.Base, p.Default.Name) != p.Default.Name
	if p.Enforced || opts.Default != nil || p.Default.IsLocal() || otherBase {
		return p, nil
	}
	return p, p.useUnpushedSetUp()
}

// findDefault sets the default branch. Where there is none, a rehearsal uses the head.
func (p *Project) findDefault(opts Options) (err error) {
	p.Default, err = given(opts.Default, p.Repo.DefaultBranch)
	if err == nil {
		return nil
	}
	if _, headErr := p.readConfig(p.Head.Tip.Tree); !errors.Is(headErr, gitstate.ErrNotFound) {
		return err
	}
	if !opts.Rehearsal || p.Head.Name == "" {
		return notSetUp()
	}
	p.Default = p.Head
	return nil
}

func given(b *gitstate.Branch, read func() (gitstate.Branch, error)) (gitstate.Branch, error) {
	if b != nil {
		return *b, nil
	}
	return read()
}

// Branch finds a branch as a person names it. Empty is the default branch.
func (p *Project) Branch(name string) (gitstate.Branch, error) {
	if name == "" || name == p.Default.Name {
		return p.Default, nil
	}
	b, err := p.Repo.FindBranch(name, gitstate.Heads, gitstate.Origin)
	if errors.Is(err, gitstate.ErrNotFound) {
		b, err = p.Repo.FindRemoteBranch(name)
	}
	if errors.Is(err, gitstate.ErrNotFound) && p.Repo.Narrow() {
		return b, fault.Usagef("branch %q: %w; this clone fetches only some branches, so run %s",
			name, gitstate.ErrNotFound, gitstate.HowToTrack(name))
	}
	if errors.Is(err, gitstate.ErrNotFound) {
		return b, fault.Usagef("branch %q: %w; fetch it, or check the name", name, gitstate.ErrNotFound)
	}
	return b, err
}

// Root is the directory that holds the records.
func (p *Project) Root() string { return p.Config.Project.Root }

// Has reports whether a tree holds a started loop.
func (p *Project) Has(tree record.ObjectID, id record.LoopID) (bool, error) {
	entry, err := p.Repo.Lookup(tree, id.Dir(p.Root())+"/"+record.FileGraphState)
	return entry.ID != "", err
}

// Tell passes an event to the front end.
func (p *Project) Tell(e Event) {
	if p.Progress != nil {
		p.Progress(e)
	}
}

// Rehearsing reports whether the project is the scratch copy of a rehearsal, whose builder is a stub.
func (p *Project) Rehearsing() bool { return p.Config.Roles[record.Builder].Runner == record.Stub }

// GateDir holds the gates' cache and their full logs.
func (p *Project) GateDir() string { return filepath.Join(p.Repo.StateDir(), "gates") }
