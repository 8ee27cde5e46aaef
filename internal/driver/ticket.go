package driver

import (
	"context"
	"errors"
	"fmt"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/intake"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/render"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// IssueLoop is the name that work on an issue gets when nobody gives it one.
func IssueLoop(number int) record.LoopID { return record.LoopID(fmt.Sprintf("issue-%d", number)) }

// Issue reads one of origin's issues. A number that names none is a usage fault.
func (p *Project) Issue(ctx context.Context, number int) (*forge.Issue, error) {
	hub, err := p.Hub(ctx)
	if err != nil {
		return nil, err
	}
	return readIssue(ctx, hub, number)
}

func readIssue(ctx context.Context, hub forge.Forge, number int) (*forge.Issue, error) {
	issue, err := hub.Issue(ctx, number)
	switch {
	case errors.Is(err, forge.ErrNotFound):
		return nil, fault.Usagef("%s has no issue %d that this token can see", hub.Repo(), number)
	case err == nil && issue.IsPull:
		return nil, fault.Usagef("%d is a pull request, not an issue; use --pr %[1]d", number)
	}
	return issue, err
}

// fromIssue links a new loop to an issue. With no brief of its own, it gets one
// that quotes the issue. Anyone can file an issue, so of its fields only those
// that describe the work are taken: never a command or a target.
func (r *StartRequest) fromIssue(issue *forge.Issue) {
	r.Values = append(r.Values, intake.Value{Field: record.FieldTicket, Text: fmt.Sprintf("#%d", issue.Number)})
	if r.Brief != nil {
		return
	}
	r.Brief = render.IssueBrief(issue.Title, issue.Body)
	// An issue that is no brief gives no fields, and a settled one is not planned.
	if brief, _ := intake.Brief([]byte(issue.Body), ""); issue.ClosedAt.IsZero() {
		for _, field := range describedFields {
			r.Values = append(r.Values, intake.Value{Field: field, Text: brief.Get(field)})
		}
	}
}

// awaitsTicket reports whether settling the loop's ticket would resolve it.
func (v *View) awaitsTicket() bool {
	s := v.Snapshot
	_, number := intake.Ticket(s.Brief.Get(record.FieldTicket))
	return (v.State == record.Unplanned || v.State == record.Resolved) && verdict.Blank(s.Brief) && number > 0
}

// askTracker asks GitHub whether the ticket of a loop with no work was settled.
// A change in the answer goes into the ledger, where later commands find it.
func (v *View) askTracker(ctx context.Context) (*View, error) {
	if !v.awaitsTicket() || v.Loop.detached {
		return v, nil
	}
	repo, number := intake.Ticket(v.Snapshot.Brief.Get(record.FieldTicket))
	hub, err := v.Loop.hubIfAny(ctx)
	if hub == nil || repo != "" && !hub.Repo().Is(repo) {
		return v, err
	}
	issue, err := readIssue(ctx, hub, number)
	if err != nil {
		return v, err
	}
	return v, v.settle(ctx, issue)
}

func (v *View) settle(ctx context.Context, ticket *forge.Issue) error {
	was := v.State
	v.Snapshot.Resolved = !ticket.ClosedAt.IsZero()
	if v.judge(); v.State == was {
		return nil
	}
	return v.Note(ctx, record.ByCLI)
}

// StartIssue begins a loop for an issue. One that is closed leaves it RESOLVED.
func (p *Project) StartIssue(ctx context.Context, number int, req StartRequest) (*View, error) {
	issue, err := p.Issue(ctx, number)
	if err != nil {
		return nil, err
	}
	req.fromIssue(issue)
	v, err := p.Start(ctx, req)
	if err != nil || !v.awaitsTicket() {
		return v, err
	}
	return v, v.settle(ctx, issue)
}

// StartPull checks out an open pull request. Unless it has a loop, it begins
// one whose brief is the description, in a work item or none.
func (p *Project) StartPull(ctx context.Context, number int, item record.LoopID, own StartRequest) (*View, error) {
	pushed, err := p.LoopOfPull(ctx, PullAddress{Number: number, Pushed: true})
	if err != nil {
		return nil, err
	}
	pull := pushed.Pull
	if pull == nil || !pull.Open() {
		return nil, fault.Heldf("pull request %d is not open", number)
	}
	req := PullRequest(pull.Pull, item)
	if req.Values = own.Values; own.Brief != nil {
		req.Brief, req.BriefName = own.Brief, own.BriefName
	} else if pushed.ID == "" {
		req.Brief = render.IssueBrief(pull.Title, pull.Body)
	}
	req.Files = record.Files{}
	link := &record.Publish{Repo: pull.Hub.Repo().String(), Branch: pull.Head.Branch, Base: pull.Base.Branch, PR: number, URL: pull.URL}
	if err := req.Files.Put(record.FilePublish, link); err != nil {
		return nil, err
	}
	branch, err := p.checkOut(ctx, pull.Pull)
	if err != nil {
		return nil, err
	}
	on, err := p.reopen(branch, pushed.Onto, pushed.Default)
	if err != nil {
		return nil, err
	}
	l, err := on.Current(ctx)
	if err != nil {
		return nil, err
	} else if l.ID != "" {
		return l.Load(ctx)
	}
	return on.Start(ctx, req)
}

// checkOut switches to a pull request's branch, and makes it if there is none.
func (p *Project) checkOut(ctx context.Context, pr *forge.Pull) (gitstate.Branch, error) {
	name := pullBranch(pr)
	if name == p.Default.Name {
		return gitstate.Branch{}, fault.Heldf("pull request %d is from %s, which cannot have a loop", pr.Number, name)
	}
	if !pr.FromFork() {
		// publish replaces only what this clone has seen of the branch.
		if err := p.Repo.Fetch(ctx, gitstate.OriginName, gitstate.Tracking(name)); err != nil {
			return gitstate.Branch{}, err
		}
	}
	local, err := p.Repo.FindBranch(name, gitstate.Heads)
	if errors.Is(err, gitstate.ErrNotFound) {
		head, err := p.Repo.Commit(pr.Head.Commit)
		if err != nil {
			return local, err
		}
		return p.newBranch(ctx, name, head)
	} else if err != nil {
		return local, err
	}
	if missing, err := p.Repo.Between(ctx, local.Tip.ID, pr.Head.Commit); err != nil {
		return local, err
	} else if len(missing.Commits) > 0 {
		return local, fault.Heldf("the branch %s lacks commits of pull request %d; switch to it and run git pull %s %s", name, pr.Number, gitstate.OriginName, pr.Ref)
	}
	return local, p.Repo.Switch(ctx, name)
}
