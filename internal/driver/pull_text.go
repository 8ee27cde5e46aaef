package driver

import (
	"context"
	"errors"
	"fmt"
	"regexp"

	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/intake"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/render"
	"github.com/git-pdca/gh-pdca/internal/roles"
)

// PullEnv is what an at_publish gate is told of the pull request.
func PullEnv(title, body string) []string {
	return []string{"PDCA_PR_TITLE=" + title, "PDCA_PR_BODY=" + body}
}

// PullEnv gives the loop's pull request, or the one that publish would open.
func (v *View) PullEnv() []string {
	if pull := v.Loop.Pull; pull != nil {
		return PullEnv(pull.Title, pull.Body)
	}
	return PullEnv(render.PullTitle(v.Snapshot.Brief), v.pullBody(""))
}

func (v *View) pullBody(existing string) string {
	s, ticket := v.Snapshot, ""
	if repo, number := intake.Ticket(s.Brief.Get(record.FieldTicket)); number > 0 {
		// One of a work item's loops does not settle its ticket.
		verb := "Closes"
		if s.ID != s.ID.Item().PRLoop() || s.Brief.Get(record.FieldWorkItem) != "" {
			verb = "Part of"
		}
		ticket = fmt.Sprintf("%s %s#%d", verb, repo, number)
	}
	return render.PullBody(existing, s.Brief, s.Dir(), ticket)
}

// describe returns the title and the description. What people wrote is kept.
func (p *publisher) describe(ctx context.Context) (forge.NewPull, error) {
	if p.PR != nil {
		if body := p.PR.Body; !render.HasPullBody(body) && body != "" {
			return forge.NewPull{Title: p.PR.Title, Body: body}, nil
		}
		return forge.NewPull{Title: p.PR.Title, Body: p.View.pullBody(p.PR.Body)}, nil
	}
	text := roles.PullRequest{Title: render.PullTitle(p.View.Snapshot.Brief)}
	if runner := p.View.Binding(record.Publisher).Runner; runner.Unattended() && runner != record.Stub {
		answer, v, err := Ask(ctx, p.View, Question[roles.PullRequest]{Role: record.Publisher, Check: checkPullText})
		if err != nil {
			return forge.NewPull{}, err
		}
		text, p.View = answer, v
	}
	return forge.NewPull{Title: text.Title, Body: p.View.pullBody(text.Body)}, nil
}

// checkPullText refuses a runner's text that would act on GitHub.
func checkPullText(text roles.PullRequest) error {
	code := regexp.MustCompile("(?ms)^```.*?^```|`[^`\n]+`")
	acts := regexp.MustCompile(`(?i)\B@\w+|\b(close[sd]?|fix(e[sd])?|resolve[sd]?):?\s+(\S*#\d|gh-\d|https?://)|<!--`)
	if found := acts.FindString(text.Title + "\n" + code.ReplaceAllString(text.Body, " ")); found != "" {
		return fmt.Errorf("%q would mention someone, close an issue or hide text", found)
	}
	if len(text.Title) > 256 || len(text.Body) > forge.MaxBody/2 {
		return errors.New("the title or the description is too long")
	}
	return nil
}
