package setup

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/render"
)

// branchPrefix starts the name of a branch that takes set-up to a protected default branch.
const branchPrefix = "pdca-set-up-"

// setUpDescription is a brief, which a pull request needs once git pdca judges them.
const setUpDescription = `- **Defect:** The default branch lacks this set-up of git pdca.
- **Success criterion:** Later pull requests are judged by this policy and these workflows.
- **Scope:** The files that ` + "`git pdca init`" + ` wrote.
`

// Delivery takes the commits of `init` to origin's default branch. It pushes no other commit.
type Delivery struct {
	setup *Setup
	host  forge.Forge
	// Target is origin's default branch. It has no Tip if origin lacks it.
	Target gitstate.Branch
	// Owed says that Target lacks some of the set-up.
	Owed bool
	// Enforced says that Target has a policy.
	Enforced bool
}

// Deliver fetches the default branch, and says what it lacks. Call it after Commit.
func (s *Setup) Deliver(ctx context.Context, host forge.Forge, defaultBranch string) (*Delivery, error) {
	if err := s.Repo.FetchBranches(ctx, defaultBranch); err != nil {
		return nil, err
	}
	target, err := s.Repo.FindBranch(defaultBranch, gitstate.Origin)
	if err != nil && !errors.Is(err, gitstate.ErrNotFound) {
		return nil, err
	}
	target.Name = defaultBranch
	policy, err := s.Repo.Lookup(target.Tip.Tree, record.FileConfig)
	if err != nil {
		return nil, err
	}
	d := &Delivery{setup: s, host: host, Target: target, Enforced: policy.ID != ""}
	if target.Tip.ID == "" {
		d.Owed = true
		return d, nil
	}
	unpushed, err := s.Repo.Between(ctx, target.Tip.ID, s.head.Tip.ID)
	if err != nil {
		return nil, err
	}
	change, err := s.Repo.Diff(target.Tip.Tree, s.head.Tip.Tree)
	if err != nil {
		return nil, err
	}
	isOurs := func(file string) bool { return s.Files[file] != nil || file == render.FileVerdictWorkflow }
	d.Owed = len(unpushed.Commits) > 0 && slices.ContainsFunc(change.Paths(), isOurs)
	return d, nil
}

// OnTarget reports whether the commits are on the local default branch.
func (d *Delivery) OnTarget() bool { return d.setup.head.Name == d.Target.Name }

// OnOwnBranch reports whether they are on a branch that OpenPull made.
func (d *Delivery) OnOwnBranch() bool { return strings.HasPrefix(d.setup.head.Name, branchPrefix) }

// Push moves origin's default branch forward to the local one.
func (d *Delivery) Push(ctx context.Context) error {
	base, err := d.base(ctx)
	if err != nil {
		return err
	}
	if base != d.Target.Tip.ID {
		return fault.Heldf("origin/%s has moved; run git pull --rebase, and then this again", d.Target.Name)
	}
	if err := d.setup.Repo.PushForward(ctx, d.setup.head.Tip.ID, d.Target.Name); err != nil {
		return fmt.Errorf("push the set-up to origin/%s: %w", d.Target.Name, err)
	}
	return nil
}

// OpenPull pushes the commits to a branch, and returns its pull request. Commits on the local
// default branch move to a new one first, so that it can follow origin however they are merged.
//
//	O---S  main     becomes     O      main
//	                             \
//	                              S    pdca-set-up-<S>, checked out
func (d *Delivery) OpenPull(ctx context.Context) (*forge.Pull, error) {
	s := d.setup
	base, err := d.base(ctx)
	if err != nil {
		return nil, err
	}
	if d.OnTarget() {
		was := s.head
		branch, err := s.Repo.SwitchNew(ctx, branchPrefix+string(was.Tip.ID[:7]), was.Tip)
		if err != nil {
			return nil, err
		}
		s.head = branch
		if err := s.Repo.UpdateRef(ctx, was.Ref, was.Tip.ID, base, "Move the set-up to "+branch.Name); err != nil {
			return nil, err
		}
	}
	if err := s.Repo.PushBranch(ctx, gitstate.OriginName, s.head); err != nil {
		return nil, fmt.Errorf("push the set-up to the branch %s: %w", s.head.Name, err)
	}
	owner := d.host.Repo().Owner
	pulls, err := d.host.PullsFrom(ctx, owner, s.head.Name)
	if err != nil {
		return nil, err
	}
	if len(pulls) > 0 && pulls[0].Open() {
		return &pulls[0], nil
	}
	return d.host.CreatePull(ctx, forge.NewPull{
		Title: "Set up git pdca", Body: setUpDescription, Head: owner + ":" + s.head.Name, Base: d.Target.Name,
	})
}

// base returns the commit of Target that the set-up starts from. It refuses if work of the user's lies between.
func (d *Delivery) base(ctx context.Context) (record.ObjectID, error) {
	s := d.setup
	refusal := fault.Heldf("the set-up is committed, but not pushed, since %s has other commits that origin/%s lacks; "+
		"get them there, and run this again", s.head.Name, d.Target.Name)
	if d.Target.Tip.ID == "" {
		return "", refusal
	}
	unpushed, err := s.Repo.Between(ctx, d.Target.Tip.ID, s.head.Tip.ID)
	if err != nil {
		return "", err
	}
	for _, id := range unpushed.Commits {
		isSetUp, err := load.IsSetUp(s.Repo, id)
		if err != nil {
			return "", err
		}
		if !isSetUp {
			return "", refusal
		}
	}
	return unpushed.MergeBases[0], nil // Each commit has one parent, so the line meets Target.
}
