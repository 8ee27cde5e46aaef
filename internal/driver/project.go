// Package driver holds the use cases of a loop. Its heart is Loop.Next: load a
// snapshot, ask the machine, apply the action, commit. The CLI, the hooks and
// the Action all call this package, so they reach the same verdict.
package driver

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/gates"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/ledger"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/sign"
)

// Program is the name that commands in messages begin with.
const Program = "git pdca"

// Options are what a front end tells the driver.
type Options struct {
	// Base names the branch that changes are judged against. Empty is the default branch.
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
}

// Project is a repository with its policy.
type Project struct {
	Repo *gitstate.Repo
	// Head is what is checked out, Default holds the policy, and Base is what
	// changes are judged against.
	Head, Default, Base gitstate.Branch
	Policy
	// Documents are files, by their paths, that roles can read though no commit holds them.
	Documents record.Files

	program       string
	progress      func(Event)
	connector     forge.Connector
	signerHistory signerHistory
	itemsHub      itemsHub
	policyInputs  sharedInputs
	ledger        atomic.Pointer[ledger.Ledger]
}

// Policy is the judge: what the tip of the default branch says.
type Policy struct {
	Config  *config.Config
	Signers sign.Signers
	// Enforced is false while the default branch has no policy and the head's is used.
	Enforced bool
	// Unpushed says that the local default branch has the policy, and stands in for origin's, which has none.
	Unpushed bool
	// PolicyTree is the tree that all policy is read from.
	PolicyTree record.ObjectID
}

// ErrNotSetUp means that neither the default branch nor the head has a policy.
var ErrNotSetUp = errors.New("this repository has no committed " + record.FileConfig)

// Open reads the policy of a repository. It writes nothing.
func Open(repo *gitstate.Repo, opts Options) (*Project, error) {
	go warmUp()
	p := &Project{Repo: repo, program: cmp.Or(opts.Program, Program), progress: opts.Progress}
	p.connector = cmp.Or[forge.Connector](opts.Connector, forge.Nowhere{})
	var err error
	if p.Head, err = given(opts.Head, repo.Head); err != nil {
		return nil, err
	}
	if p.Default, err = given(opts.Default, repo.DefaultBranch); err != nil {
		if _, headErr := p.readConfig(p.Head.Tip.Tree); !errors.Is(headErr, gitstate.ErrNotFound) {
			return nil, err
		} else if !opts.Rehearsal || p.Head.Name == "" {
			return nil, notSetUp()
		}
		p.Default = p.Head
	}
	if p.Base, err = p.Branch(opts.Base); err != nil {
		return nil, err
	}
	if err = p.readPolicy(); opts.Rehearsal && errors.Is(err, ErrNotSetUp) {
		p.Config = config.Default()
		return p, nil
	}
	if err != nil || p.Enforced || opts.Default != nil || p.Default.IsLocal() || cmp.Or(opts.Base, p.Default.Name) != p.Default.Name {
		return p, err
	}
	return p, p.standOnSetUp()
}

// standOnSetUp judges against the local default branch while that adds the
// policy to origin's, and nothing else. The first change then leaves out the commit that `init` made,
// and so is the same change once that is pushed.
func (p *Project) standOnSetUp() error {
	local, err := p.Repo.FindBranch(p.Default.Name, gitstate.Heads)
	if errors.Is(err, gitstate.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	entry, err := p.Repo.Lookup(local.Tip.Tree, record.FileConfig)
	if entry.ID == "" {
		return err
	}
	unpushed, err := p.Repo.Diff(p.Default.Tip.Tree, local.Tip.Tree)
	if err == nil && !slices.ContainsFunc(unpushed, func(f record.FileChange) bool {
		return f.Path != record.FileConfig && !strings.HasPrefix(f.Path, record.DirPolicy+"/")
	}) {
		p.Default, p.Base, p.Unpushed = local, local, true
	}
	return err
}

func notSetUp() error { return fault.Usagef("%w; run git pdca init", ErrNotSetUp) }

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
	if short, ok := strings.CutPrefix(name, "origin/"); ok && errors.Is(err, gitstate.ErrNotFound) {
		b, err = p.Repo.FindBranch(short, gitstate.Origin)
	}
	if errors.Is(err, gitstate.ErrNotFound) {
		return b, fault.Usagef("%w; fetch it, or check the name", err)
	}
	return b, err
}

func (p *Project) readPolicy() (err error) {
	p.PolicyTree, p.Enforced = p.Default.Tip.Tree, true
	p.Config, err = p.readConfig(p.PolicyTree)
	if errors.Is(err, gitstate.ErrNotFound) {
		p.PolicyTree, p.Enforced = p.Head.Tip.Tree, false
		p.Config, err = p.readConfig(p.PolicyTree)
	}
	switch {
	case errors.Is(err, gitstate.ErrNotFound):
		return notSetUp()
	case err != nil && p.Enforced:
		return fmt.Errorf("on %s: %w", p.Default.Name, err)
	case err != nil:
		return err
	}
	p.Signers, err = p.readSigners(p.PolicyTree)
	return err
}

func (p *Project) readConfig(tree record.ObjectID) (*config.Config, error) {
	data, err := p.Repo.ReadFile(tree, record.FileConfig, config.MaxSize)
	if err != nil {
		return nil, err
	}
	return config.Parse(data)
}

// readSigners returns nil when the tree has no signers file.
func (p *Project) readSigners(tree record.ObjectID) (sign.Signers, error) {
	data, err := p.Repo.ReadFile(tree, record.FileSigners, sign.MaxSignersSize)
	if errors.Is(err, gitstate.ErrNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return sign.ParseSigners(data)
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
	if p.progress != nil {
		p.progress(e)
	}
}

// now is for stamping records. No verdict reads the clock.
func now() time.Time { return time.Now().UTC().Truncate(time.Second) }
