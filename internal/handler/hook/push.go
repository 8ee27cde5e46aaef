package hook

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/handler/landing"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// prePush reads git's lines of "<local ref> <local id> <remote ref> <remote id>",
// and judges a push to the default branch. Every other push is a draft.
func prePush(ctx context.Context, repo *gitstate.Repo, opts load.Options, input io.Reader) (advice Advice, _ error) {
	target, err := repo.DefaultBranch()
	noDefault := errors.Is(err, gitstate.ErrNotFound)
	if err != nil && !noDefault {
		return advice, err
	}
	lines := bufio.NewScanner(input)
	for lines.Scan() {
		fields := strings.Fields(lines.Text())
		if len(fields) == 0 {
			continue
		}
		// The local ref is as the user typed it, and may hold spaces.
		if len(fields) < 4 {
			return advice, fault.Usagef("pre-push reads git's list of refs on standard input, and %q is no line of it",
				lines.Text())
		}
		pushed, ref, before := fields[len(fields)-3], fields[len(fields)-2], fields[len(fields)-1]
		deletes := strings.Trim(pushed, "0") == ""
		if noDefault || deletes || ref != gitstate.Heads+target.Name {
			continue
		}
		// Where we lack what the remote has, our copy of the branch stands in for it.
		if tip, err := repo.Resolve(before); err == nil {
			target.Tip = tip
		} else if !errors.Is(err, gitstate.ErrNotFound) {
			return advice, err
		}
		opts.Default = &target
		p, err := load.Open(repo, opts)
		if err == nil {
			advice.Notes, err = guardPush(ctx, p, record.ObjectID(pushed))
		}
		if err != nil && !isUnmanaged(err) {
			const next = "Push a draft to another branch, or force this with git push --no-verify."
			return advice, fmt.Errorf("%w\n%s", err, next)
		}
	}
	if err := lines.Err(); err != nil {
		return advice, fmt.Errorf("read git's list of refs: %w", err)
	}
	return advice, nil
}

func guardPush(ctx context.Context, p *load.Project, pushed record.ObjectID) ([]string, error) {
	local, err := p.Repo.Resolve(gitstate.Heads + p.Default.Name)
	if err != nil && !errors.Is(err, gitstate.ErrNotFound) {
		return nil, err
	}
	return landing.Guard(ctx, p, p.Default.Tip.ID, pushed, local.ID == pushed)
}
