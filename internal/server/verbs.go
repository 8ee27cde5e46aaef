// Package server offers the handlers' use cases to programs, over HTTP and over
// MCP. It never opens a key, so nothing that calls it can make a decision.
package server

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/forge/github"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/handler/check"
	"github.com/git-pdca/gh-pdca/internal/handler/decide"
	"github.com/git-pdca/gh-pdca/internal/handler/gating"
	"github.com/git-pdca/gh-pdca/internal/handler/list"
	"github.com/git-pdca/gh-pdca/internal/handler/next"
	"github.com/git-pdca/gh-pdca/internal/handler/start"
	"github.com/git-pdca/gh-pdca/internal/hosted"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/output"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// Checkout is the repository that is served.
type Checkout struct {
	Dir string
	// Base and Program are as in load.Options.
	Base, Program string

	// caller is the agent that asks, if the protocol says that one does.
	caller record.Assistant
}

// open reads the repository afresh, as each run of a command does.
func (c Checkout) open(ctx context.Context, use func(*load.Project) error) (err error) {
	repo, err := gitstate.OpenDir(ctx, c.Dir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, repo.Close()) }()
	p, err := load.Open(repo, load.Options{Base: c.Base, Program: c.Program, Connector: github.Connector{}})
	if err != nil {
		return err
	}
	p.Caller = c.caller
	return use(p)
}

// A verb is a use case. As for a command, its error's kind is the exit code.
type verb[Request any] func(context.Context, *load.Project, Request, *answer) error

// run opens the checkout and answers one request.
func (do verb[Request]) run(ctx context.Context, c Checkout, req Request) (*answer, error) {
	a := &answer{}
	err := c.open(ctx, func(p *load.Project) error { return do(ctx, p, req, a) })
	err = load.AsCalled(err, c.Program)
	a.Conclude(err)
	return a, err
}

// answer is what the command of the same name prints with --json.
type answer struct {
	output.Result
	Gates    []output.Gate         `json:"gates,omitzero"`
	Nodes    []verdict.NodeVerdict `json:"nodes,omitempty"`
	Graph    *verdict.Graph        `json:"graph,omitempty"`
	Mermaid  string                `json:"mermaid,omitempty"`
	Delivery *next.Delivery        `json:"delivery,omitempty"`

	view *load.View
}

// setLoop puts a loop in the answer, and returns err unchanged. v may be nil.
func (a *answer) setLoop(v *load.View, err error) error {
	a.view = v
	if v != nil && v.Snapshot.ID != "" {
		a.Loops = []output.Loop{v.Result()}
	}
	return err
}

// address names a loop, as an ID and --pr and --pr-repo do.
type address struct {
	Loop   string `json:"loop,omitempty" jsonschema:"The id of a loop or a work item. By default, the loop of the branch that is checked out."`
	PR     *int   `json:"pr,omitempty" jsonschema:"The number of the loop's pull request, in place of its id."`
	PRRepo string `json:"prRepo,omitempty" jsonschema:"The OWNER/REPO that pr is in. By default, origin."`

	// pushed is as in hosted.Address.
	pushed bool
}

func (at address) named() bool { return at.Loop != "" || at.PR != nil || at.PRRepo != "" }

func (at address) find(ctx context.Context, p *load.Project) (*load.Loop, error) {
	pull := hosted.Address{Repo: at.PRRepo, Pushed: at.pushed}
	if at.PR != nil {
		pull.Number = *at.PR
		if pull.Number < 1 {
			return nil, fault.Usagef("pr is %d, and GitHub's numbers start at 1", pull.Number)
		}
	} else if at.PRRepo != "" {
		return nil, fault.Usagef("prRepo needs pr")
	}
	return hosted.Addressed(ctx, p, at.Loop, pull)
}

// findOrBranch is like find, but it also accepts a current branch that has no loop.
func (at address) findOrBranch(ctx context.Context, p *load.Project) (*load.Loop, error) {
	if !at.named() {
		return p.Current(ctx)
	}
	return at.find(ctx, p)
}

// findOrBegin is like find, but on a current branch that has commits and no loop it begins one.
func (at address) findOrBegin(ctx context.Context, p *load.Project) (*load.Loop, error) {
	if !at.named() {
		return start.Here(ctx, p)
	}
	return at.find(ctx, p)
}

func listLoops(ctx context.Context, p *load.Project, _ struct{}, a *answer) (err error) {
	a.Loops, err = list.All(ctx, p)
	return err
}

func show(ctx context.Context, p *load.Project, at address, a *answer) error {
	l, err := at.findOrBranch(ctx, p)
	if err != nil {
		return err
	}
	a.Graph = verdict.GraphOf(record.PRLoop)
	if l.Subject == verdict.WorkItem {
		a.Graph = verdict.GraphOf(record.WorkItemLoop)
	}
	a.Mermaid = a.Graph.Mermaid()
	return nil
}

func status(ctx context.Context, p *load.Project, at address, a *answer) error {
	l, err := at.find(ctx, p)
	if err != nil {
		return err
	}
	v, err := l.Load(ctx)
	if err == nil {
		v, err = v.AsMergeable(ctx)
	}
	if err := a.setLoop(v, err); err != nil {
		return err
	}
	a.Nodes = a.view.Nodes()
	return nil
}

type checkRequest struct {
	address
	Recompute bool `json:"recompute"`
}

func checkLoop(ctx context.Context, p *load.Project, req checkRequest, a *answer) error {
	req.pushed = true
	l, err := req.findOrBranch(ctx, p)
	if err != nil {
		return err
	}
	v, err := check.One(ctx, l, check.Options{Recompute: req.Recompute})
	if err != nil {
		return err
	}
	if v.Status() == verdict.Waiting {
		// A caller who looks only for success must not take a wait for one.
		return a.setLoop(v, fault.Heldf("%s", v.Reason()))
	}
	return a.setLoop(v, v.Err())
}

func advance(ctx context.Context, p *load.Project, at address, a *answer) error {
	l, err := at.findOrBegin(ctx, p)
	if err != nil {
		return err
	}
	v, err := next.Run(ctx, l, next.Options{})
	if err == nil {
		v, err = v.AsMergeable(ctx)
	}
	if err := a.setLoop(v, err); err != nil {
		return err
	}
	return a.view.Err()
}

type claimRequest struct {
	address
	Node   record.NodeID `json:"node,omitempty" jsonschema:"The node whose work is done. By default, the current one."`
	Answer roleAnswer    `json:"answer,omitempty"`
}

// roleAnswer is what --from would read: a JSON object as it is, or the text of a string.
type roleAnswer []byte

func (r *roleAnswer) UnmarshalJSON(data []byte) error {
	var text *string
	if json.Unmarshal(data, &text) != nil {
		*r = slices.Clone(data)
	} else if text != nil {
		*r = roleAnswer(*text)
	}
	return nil
}

func complete(ctx context.Context, p *load.Project, req claimRequest, a *answer) error {
	l, err := req.find(ctx, p)
	if err != nil {
		return err
	}
	return a.setLoop(
		next.Complete(ctx, l, next.Claim{Node: req.Node, Answer: req.Answer, AnswerName: "the answer"}, next.Options{}),
	)
}

type gatesRequest struct {
	address
	Gates   []record.GateID `json:"gates,omitempty" jsonschema:"The gates to run, with those that they need. By default, all."`
	NoCache bool            `json:"noCache,omitempty" jsonschema:"Run gates that have passed on this content too."`
}

func runGates(ctx context.Context, p *load.Project, req gatesRequest, a *answer) error {
	l, err := req.findOrBranch(ctx, p)
	if err != nil {
		return err
	}
	if err := a.setLoop(gating.Run(ctx, l, req.Gates, gating.Options{NoCache: req.NoCache})); err != nil {
		return err
	}
	result := a.view.GatesVerdict()
	a.Reason, a.Gates = result.Reason(), slices.DeleteFunc(
		a.view.Result().Gates,
		func(g output.Gate) bool { return !a.view.RanGate(g.ID) },
	)
	return result.Err()
}

type signedRequest struct {
	address
	Decision *json.RawMessage `json:"decision"`
}

func takeSigned(kind record.DecisionKind) verb[signedRequest] {
	return func(ctx context.Context, p *load.Project, req signedRequest, a *answer) error {
		if req.Decision == nil {
			return fault.Usagef("the request has no decision; make one with git pdca graph %s --sign-only", kind)
		}
		var d record.Decision
		if err := record.Decode(*req.Decision, &d); err != nil {
			return fault.Usagef("cannot read the decision: %w; make one with git pdca graph %s --sign-only", err, kind)
		}
		if !req.named() {
			req.Loop = string(d.Loop)
		}
		l, err := req.find(ctx, p)
		if err != nil {
			return err
		}
		return a.setLoop(decide.TakeSigned(ctx, l, kind, &d))
	}
}
