package driver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/github"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/intake"
	"github.com/git-pdca/gh-pdca/internal/machine"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/render"
	"github.com/git-pdca/gh-pdca/internal/roles"
)

// Published is how far Publish got.
type Published struct {
	View *View
	// PR is nil if none is open.
	PR     *github.Pull
	Opened bool
}

// publisher is one run of Publish.
type publisher struct {
	*Loop
	Published
	hub *github.Client
	// remote is where the branch goes, and fork is that repository.
	remote string
	fork   github.Repo
}

// Publish brings the loop's evidence up to date, runs its deferred gates, pushes
// it, and opens its pull request or finds it. The pull request is a draft until
// the loop is accepted. A rerun does only what is left.
func (l *Loop) Publish(ctx context.Context) (Published, error) {
	if l.IsItem() {
		if v, onTicket, err := l.postToTicket(ctx); onTicket || err != nil {
			return Published{View: v}, err
		}
	}
	p := &publisher{Loop: l}
	err := l.Drive(ctx, func() error {
		for _, step := range []func(context.Context) error{p.connect, p.publish, p.report} {
			if err := step(ctx); err != nil {
				return err
			}
		}
		return nil
	})
	return p.Published, err
}

func (p *publisher) connect(ctx context.Context) (err error) {
	if p.hub, err = p.Hub(ctx); err != nil {
		return err
	}
	if p.Unpushed {
		return fault.Heldf("origin/%s lacks the commit that set up git pdca, and the pull request would carry it; push %[1]s first", p.Default.Name)
	}
	if p.remote, err = p.Repo.PushRemote(p.Branch.Name); err != nil {
		return err
	}
	url, err := p.Repo.RemoteURL(ctx, p.remote)
	if err != nil {
		return err
	}
	if _, p.fork, err = github.Locate(cmp.Or(url, p.remote)); err != nil {
		return fmt.Errorf("cannot push %s: %w", p.Branch.Name, err)
	}
	published, err := p.published()
	if err != nil {
		return err
	}
	pr, err := p.findPull(ctx, p.hub, published, p.fork.Owner)
	switch {
	case err != nil || pr == nil:
		return err
	case pr.Merged() && published != nil && published.PR == pr.Number:
		return fault.Heldf("pull request %d was merged; run git fetch, and begin a new loop for new work", pr.Number)
	case !pr.Open():
		return nil
	case pr.Head.Branch != p.Branch.Name || !p.fork.Is(pr.Head.Repo.FullName):
		return fault.Heldf("pull request %d is from %s; push there yourself: git push REMOTE %s",
			pr.Number, pr.Head.Repo.FullName, machine.ShellWord(p.Branch.Name+":"+pr.Head.Branch))
	}
	p.PR, p.Pull = pr, &Pull{Pull: pr, Hub: p.hub, judged: p.Branch.Tip.ID}
	return p.Attest(ctx)
}

func (p *publisher) publish(ctx context.Context) (err error) {
	if err := p.gate(ctx, RunOptions{}); err != nil && (fault.KindOf(err) != fault.Held || !p.onlyTextIsRed()) {
		return err
	}
	base, err := p.base(ctx)
	if err != nil {
		return err
	}
	ask, err := p.describe(ctx)
	if err != nil {
		return err
	}
	if err := p.gateDeferred(ctx, ask); err != nil {
		return err
	}
	link := record.Publish{Repo: p.hub.Repo.String(), Branch: p.Branch.Name, Base: base}
	if p.PR == nil {
		if err := p.push(ctx); err != nil {
			return err
		}
		ask.Head, ask.Base, ask.Draft = p.fork.Owner+":"+p.Branch.Name, base, !p.View.Done() && !p.IsItem()
		if p.PR, err = p.hub.CreatePull(ctx, ask); err != nil {
			return errors.Join(fmt.Errorf("%s was pushed, and no pull request was opened: %w", p.Branch.Name, err), p.link(ctx, link))
		}
		p.Opened = true
	}
	// A commit after an approval on GitHub would dismiss it.
	if !p.View.approvedOnGitHub() {
		link.PR, link.URL = p.PR.Number, p.PR.URL
		if err := p.link(ctx, link); err != nil {
			return err
		}
	}
	return p.update(ctx, ask.Body, base)
}

// update pushes to an open pull request. It is never ready with content whose accept went stale.
func (p *publisher) update(ctx context.Context, body, base string) error {
	accepted := p.View.Done() || p.IsItem() // Its documents are there to be reviewed.
	setDraft := func(draft bool) error {
		if p.PR.Draft == draft {
			return nil
		}
		err := p.hub.SetDraft(ctx, p.PR, draft)
		if err == nil {
			p.PR.Draft = draft
		}
		return err
	}
	if !accepted && slices.ContainsFunc(p.View.Snapshot.Bundle.Decisions, func(d *record.Decision) bool { return d.Token == record.TokenAccept }) {
		if err := setDraft(true); err != nil {
			return err
		}
	}
	var edit github.PullEdit
	if body != p.PR.Body {
		edit.Body = body
	}
	if base != p.PR.Base.Branch {
		edit.Base = base
	}
	if edit != (github.PullEdit{}) {
		if _, err := p.hub.EditPull(ctx, p.PR.Number, edit); err != nil {
			return err
		}
	}
	if err := p.push(ctx); err != nil {
		return err
	}
	if accepted {
		return setDraft(false)
	}
	return nil
}

func (p *publisher) push(ctx context.Context) error {
	return p.Repo.PushBranch(ctx, p.remote, p.Branch)
}

func (p *publisher) link(ctx context.Context, link record.Publish) error {
	files := record.Files{}
	if err := files.Put(record.FilePublish, &link); err != nil {
		return err
	}
	v, err := p.Record(ctx, p.View, "publish", files)
	if err == nil {
		p.View = v
	}
	return err
}

// gate takes the steps that call no runner, and refuses a loop that is not past its gates.
func (p *publisher) gate(ctx context.Context, opts RunOptions) (err error) {
	opts.NoRunners = true
	if p.View, err = p.Next(ctx, opts); err != nil {
		return err
	}
	v := p.View
	pastGates := v.Passed(machine.NodeSelfReview) || v.Node == machine.NodeApproval // A brief that needs no change has none.
	if p.IsItem() {
		return v.itemPublishable()
	}
	stub := func(a record.Author) bool { return a.Runner == record.Stub }
	switch b := v.Snapshot.Bundle; {
	case b.Attempt != nil && stub(b.Attempt.Author) || slices.ContainsFunc(b.Reviews, func(r *record.Review) bool { return stub(r.Author) }):
		return fault.Heldf("not published: a stub did some of this work; run the loop without --rehearse")
	case v.Status == machine.Failed:
		return fmt.Errorf("not published: %s", v.Reason)
	case v.Status == machine.Held || !pastGates:
		return fault.Heldf("not published: %s", v.Reason)
	}
	return nil
}

// onlyTextIsRed reports whether all that holds the loop is what a deferred gate
// said of an earlier text, which no commit mends.
func (p *publisher) onlyTextIsRed() bool {
	if p.View == nil || p.View.Status != machine.Held {
		return false
	}
	s, found := p.View.Snapshot, false
	for _, row := range machine.Waivable(s) {
		if slices.ContainsFunc(s.Gates, func(g machine.Gate) bool { return g.ID == row.ID && g.AtPublish }) {
			found = true
		} else if row.Result != record.Blocked {
			return false
		}
	}
	return found
}

// gateDeferred really runs the gates that may wait for the pull request's text.
func (p *publisher) gateDeferred(ctx context.Context, text github.NewPull) error {
	var ids []record.GateID
	for _, g := range p.View.Snapshot.Gates {
		if g.AtPublish && len(p.View.Snapshot.Change) > 0 {
			ids = append(ids, g.ID)
		}
	}
	if len(ids) == 0 {
		return nil
	}
	opts := RunOptions{Publishing: true, Env: PullEnv(text.Title, text.Body)}
	if _, err := p.runGates(ctx, p.View, ids, opts); err != nil {
		return err
	}
	if err := p.gate(ctx, opts); err != nil {
		return err
	}
	// Otherwise publishing again would be a retry that lets a failure through.
	for _, f := range p.View.Open() {
		if slices.ContainsFunc(ids, func(id record.GateID) bool { return f.ID == machine.FlakyID(id) }) {
			return fault.Heldf("not published: %s; a person can let it through with %s", f.Text, p.View.Snapshot.Command("clear "+string(f.ID)+" --reason WHY"))
		}
	}
	return nil
}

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
func (p *publisher) describe(ctx context.Context) (github.NewPull, error) {
	if p.PR != nil {
		if body := p.PR.Body; !render.HasPullBody(body) && body != "" {
			return github.NewPull{Title: p.PR.Title, Body: body}, nil
		}
		return github.NewPull{Title: p.PR.Title, Body: p.View.pullBody(p.PR.Body)}, nil
	}
	text := roles.PullRequest{Title: render.PullTitle(p.View.Snapshot.Brief)}
	if runner := p.View.Binding(record.Publisher).Runner; runner.Unattended() && runner != record.Stub {
		answer, v, err := Ask(ctx, p.View, Question[roles.PullRequest]{Role: record.Publisher, Check: checkPullText})
		if err != nil {
			return github.NewPull{}, err
		}
		text, p.View = answer, v
	}
	return github.NewPull{Title: text.Title, Body: p.View.pullBody(text.Body)}, nil
}

// checkPullText refuses a runner's text that would act on GitHub.
func checkPullText(text roles.PullRequest) error {
	code := regexp.MustCompile("(?ms)^```.*?^```|`[^`\n]+`")
	acts := regexp.MustCompile(`(?i)\B@\w+|\b(close[sd]?|fix(e[sd])?|resolve[sd]?):?\s+(\S*#\d|gh-\d|https?://)|<!--`)
	if found := acts.FindString(text.Title + "\n" + code.ReplaceAllString(text.Body, " ")); found != "" {
		return fmt.Errorf("%q would mention someone, close an issue or hide text", found)
	}
	if len(text.Title) > 256 || len(text.Body) > github.MaxBody/2 {
		return errors.New("the title or the description is too long")
	}
	return nil
}

// base returns the branch that the pull request is for: in a stack, that of
// the loop just below, if one has all the others.
func (p *publisher) base(ctx context.Context) (string, error) {
	for _, id := range p.Under {
		lower, err := p.Find(ctx, id)
		if err != nil {
			return "", err
		}
		if lower.Landed || len(lower.Under) < len(p.Under)-1 {
			continue
		}
		if _, err = p.Repo.FindBranch(lower.Branch.Name, gitstate.Origin); errors.Is(err, gitstate.ErrNotFound) {
			err = fault.Heldf("%s sits on %s, which origin lacks; run git pdca publish %s first", p.ID, id, id.Short())
		}
		return lower.Branch.Name, err
	}
	return p.Onto.Name, nil
}

// report tells the ledger, which someone who pushes to a fork cannot write.
func (p *publisher) report(ctx context.Context) error {
	if !p.fork.Is(p.hub.Repo.String()) {
		return nil
	}
	if p.Pull == nil {
		p.Pull = &Pull{Pull: p.PR, Hub: p.hub}
	}
	p.Pull.judged = p.Branch.Tip.ID
	return p.View.Share(ctx, record.ByCLI)
}
