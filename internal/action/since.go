package action

import (
	"context"
	"fmt"

	"github.com/git-pdca/gh-pdca/internal/diff"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/render"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// A comment has room for little, so only so many files are read, each up to a size.
const (
	maxComparedFiles = 100
	maxComparedSize  = 1 << 20
)

// addSince finds what changed since the last approval or, with none, since the change was last sent back.
// The verdict does not depend on it, so a failure is only a warning.
func (j *job) addSince(ctx context.Context, v *answer) {
	if v.view == nil || !v.pull.Open() || v.view.Loop.Subject != verdict.OpenLoop {
		return
	}
	d := v.view.LastDecision(func(d *record.Decision) bool { return d.Token == record.TokenAccept })
	if d == nil {
		d = v.view.LastDecision(func(d *record.Decision) bool { return d.Token.Iterates() })
	}
	if d == nil {
		return
	}
	since := &render.Since{
		By: d.By, Token: d.Token,
		Command: fmt.Sprintf("%s diff --pr %d --by %s", load.Program, v.pull.Number, phrase.ShellWord(d.By)),
	}
	if err := compareSince(ctx, v.view, d, since); err != nil {
		j.log.annotate("warning", "The comment does not show what changed: "+err.Error(), nil)
		since.Caveats = []string{"the two could not be compared here"}
	}
	// That a change which was sent back is still the same is what the verdict says already.
	if !since.Same || d.Token == record.TokenAccept {
		v.since = since
	}
}

func compareSince(ctx context.Context, view *load.View, d *record.Decision, shown *render.Since) error {
	since, err := view.SinceDecision(ctx, d)
	if err != nil {
		return err
	}
	repo, contents := view.Loop.Repo, diff.Contents{}
	ids := diff.Blobs(since.Change[:min(len(since.Change), maxComparedFiles)])
	err = repo.Blobs(ids, maxComparedSize, func(i int, data []byte) {
		if len(data) <= maxComparedSize {
			contents[ids[i]] = string(data)
		}
	})
	if err != nil {
		return fmt.Errorf("read the changed files: %w", err)
	}
	shown.Same, shown.Caveats, shown.Files = since.Same, since.Caveats(), diff.Compare(since.Change, contents)
	return nil
}
