package publish

import (
	"context"
	"errors"
	"fmt"
	"regexp"

	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/handler/delegate"
	"github.com/git-pdca/gh-pdca/internal/intake"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/render"
	"github.com/git-pdca/gh-pdca/internal/roles"
)

// maxTitle is the longest title that a runner may give a pull request.
const maxTitle = 256

// describe returns the title and the description. What people wrote is kept.
func (p *publisher) describe(ctx context.Context) (text forge.NewPull, err error) {
	v := p.txn.View
	if pr := p.pr; pr != nil {
		if pr.Body != "" && !render.HasPullBody(pr.Body) {
			return forge.NewPull{Title: pr.Title, Body: pr.Body}, nil
		}
		return forge.NewPull{Title: pr.Title, Body: v.PullBody(pr.Body)}, nil
	}
	written := roles.PullRequest{Title: render.PullTitle(v.Snapshot.Brief)}
	if runner := v.RoleBinding(record.Publisher).Runner; runner.Unattended() && runner != record.Stub {
		written, err = delegate.Ask(
			ctx,
			p.txn,
			delegate.Question[roles.PullRequest]{Role: record.Publisher, Check: checkText},
		)
		if err != nil {
			return text, err
		}
	}
	return forge.NewPull{Title: written.Title, Body: v.PullBody(written.Body)}, nil
}

// checkText refuses a runner's text that would act on the forge.
func checkText(text roles.PullRequest) error {
	acts := regexp.MustCompile(`(?i)\B@\w+|\b(close[sd]?|fix(e[sd])?|resolve[sd]?):?\s+(\S*#\d|gh-\d|https?://)|<!--`)
	if found := acts.FindString(text.Title + "\n" + intake.Prose(text.Body)); found != "" {
		return fmt.Errorf("%q would mention someone, close an issue or hide text", found)
	}
	if len(text.Title) > maxTitle || len(text.Body) > forge.MaxBody/2 {
		return errors.New("the title or the description is too long")
	}
	return nil
}
