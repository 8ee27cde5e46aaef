package delegate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/runner"
	"github.com/git-pdca/gh-pdca/internal/salvage"
	"github.com/git-pdca/gh-pdca/internal/workspace"
)

// buildSite is a workspace whose work is kept, however the builder's call ends.
type buildSite struct {
	loop *load.Loop
	site *salvage.Site
	// lent lists the work item's documents that only the workspace has.
	lent []string
}

// workRef is where the work of the loop's current attempt is kept until it is committed.
func workRef(v *load.View) salvage.Ref {
	return salvage.RefOf(v.Loop.ID, v.Snapshot.Bundle.AttemptNumber())
}

// newBuildSite describes a worktree that has a commit checked out.
func newBuildSite(v *load.View, tree *workspace.Worktree, checkout gitstate.Commit, lent []string) *buildSite {
	declared := v.Loop.Project.Config.Worktree
	site := tree.Site()
	site.Ref, site.Commit = workRef(v), checkout.ID
	site.Checkout, site.Copy = v.Loop.Repo.Top, declared.Copy
	// What a set-up leaves behind is not the builder's change, so with one the site finds its own start.
	if declared.Setup == "" {
		site.Start = checkout.Tree
	}
	return &buildSite{loop: v.Loop, site: site, lent: lent}
}

// begin brings back the work of earlier calls, and returns what the builder is to be told of it.
func (b *buildSite) begin(ctx context.Context) (postscript string, err error) {
	earlier, err := b.site.Begin(ctx, b.loop.Repo, b.isNotCode)
	if err != nil {
		return "", err
	}
	tell := func(format string) {
		b.loop.Project.Tell(load.Event{Loop: b.loop.ID, Text: fmt.Sprintf(format, earlier.Ref)})
	}
	switch {
	case earlier.Ref == "":
		return "", nil
	case earlier.Patch != "":
		tell("the work kept as %s conflicts with newer commits, so the builder gets it as a patch")
		return runner.UnappliedWork(earlier.Patch), nil
	}
	tell("the builder goes on from the work kept as %s")
	return runner.UnfinishedWork, nil
}

// end keeps the work, even after an interrupt, and returns the part of it that is code.
func (b *buildSite) end(ctx context.Context) (salvage.Work, error) {
	work, err := b.site.Keep(context.WithoutCancel(ctx), b.loop.Repo)
	work.Edits = slices.DeleteFunc(work.Edits, func(f record.FileChange) bool { return b.isNotCode(f.Path) })
	work.Leaks = slices.DeleteFunc(work.Leaks, func(leak salvage.Leak) bool { return b.isNotCode(leak.File) })
	return work, err
}

func (b *buildSite) isNotCode(file string) bool {
	return touchesRecords(b.loop, file) || slices.Contains(b.lent, file)
}

// whyHeld says why work must not be committed, or returns nil.
func whyHeld(work salvage.Work) error {
	switch {
	case len(work.Leaks) > 0:
		return leaked(work.Leaks)
	case len(work.Submodules) > 0:
		return fault.Heldf("the builder changed the submodule %s, and no commit here can hold that; "+
			"make that change in its own repository, or rule it out in the brief", phrase.List(work.Submodules))
	}
	return nil
}

func leaked(leaks []salvage.Leak) error {
	var files, sources []string
	for _, leak := range leaks {
		files, sources = append(files, leak.File), append(sources, leak.Sources...)
	}
	slices.Sort(sources)
	return fault.Heldf("the builder wrote the value of %s into %s, so nothing was committed; "+
		"run this again, and it goes on with the value masked",
		strings.Join(slices.Compact(sources), ", "), phrase.List(files))
}

// namingKeptWork adds to an error where the builder's work is, if there is any.
func namingKeptWork(err error, repo *gitstate.Repo, ref salvage.Ref) error {
	if !ref.Exists(repo) {
		return err
	}
	return fmt.Errorf("%w; the builder's work is kept as %s for the next run", err, ref)
}
