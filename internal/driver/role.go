package driver

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"strings"
	"sync"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/roles"
	"github.com/git-pdca/gh-pdca/internal/runner"
)

// Question asks a role that is bound to a runner for an answer of type A, one
// of those in package roles. The role works in a throwaway repository.
type Question[A any] struct {
	Role record.Role
	// Inputs add to, or replace, those that the loop itself offers.
	Inputs roles.Inputs
	// Check, if set, can refuse an answer that fits the schema. The role then gets one repair.
	Check func(A) error
	// Keep, if set, returns records to commit together with the call's telemetry.
	Keep func(A, record.Author) (record.Files, error)
}

// Ask puts a question about a loop, and commits every call to its telemetry.
// It returns the loop as it then stands, beside an error too. The caller is inside Drive.
func Ask[A any](ctx context.Context, v *View, q Question[A]) (A, *View, error) {
	j := &journal{view: v}
	exhibit, err := v.exhibit(ctx, q.Role)
	if err != nil {
		return *new(A), v, err
	}
	answer, err := ask(ctx, j, exhibit, q)
	return answer, j.view, err
}

// Consult puts a question that is about no one loop, on the default branch.
// It commits nothing, so the caller keeps the calls, which come beside an error too.
func Consult[A any](ctx context.Context, p *Project, q Question[A]) (out runner.Outcome[A], calls []record.Call, err error) {
	req := runner.Request{Binding: p.Config.Binding(q.Role, nil, 1), Inputs: q.Inputs}
	req.Ended = func(c record.Call) error { calls = append(calls, c); return nil }
	exhibit, err := runner.NewExhibit(ctx, p.Repo, runner.Subject{
		Root: p.Root(), Base: p.Default.Tip.Tree, Policy: p.PolicyTree, Argvs: [][]string{req.Binding.Argv},
	})
	if err == nil {
		out, err = runRole(ctx, p, "", q.Role, req, exhibit.Open, q.Check)
	}
	return out, calls, err
}

func ask[A any](ctx context.Context, j *journal, exhibit *runner.Exhibit, q Question[A]) (answer A, err error) {
	var last record.Call
	req, l, err := j.request(ctx, q.Role, &last)
	if err != nil {
		return answer, err
	}
	maps.Copy(req.Inputs, q.Inputs)
	out, err := runRole(ctx, l.Project, l.ID, q.Role, req, exhibit.Open, q.Check)
	if err != nil {
		return answer, err
	}
	var files record.Files
	if q.Keep != nil {
		files, err = q.Keep(out.Answer, out.Author)
	}
	return out.Answer, errors.Join(err, j.record(ctx, fmt.Sprintf("record the %s's answer", q.Role), files, last))
}

// runRole completes a request with the role's folder and a workspace, and runs it.
func runRole[A any](ctx context.Context, p *Project, id record.LoopID, role record.Role, req runner.Request,
	open func(context.Context) (*runner.Workspace, error), check func(A) error,
) (out runner.Outcome[A], err error) {
	if !req.Binding.Runner.Unattended() {
		return out, fault.Usagef("no runner is bound to the %s; add [roles.%[1]s] to %s on %s", role, record.FileConfig, p.Default.Name)
	}
	if req.Role, err = p.Role(role); err != nil {
		return out, err
	}
	task := fmt.Sprintf("%s (%s)", role, req.Binding.Runner)
	p.Tell(Event{Loop: id, Task: task})
	defer func() {
		result := "answered"
		if err != nil {
			result = "failed"
		}
		p.Tell(Event{Loop: id, Task: task, Done: true, Text: result})
	}()
	if req.Workspace, err = open(ctx); err != nil {
		return out, err
	}
	out, err = runner.Run(ctx, req, check)
	return out, errors.Join(err, req.Workspace.Release())
}

// Role loads a role, with the policy's own folder for it.
func (p *Project) Role(name record.Role) (*roles.Role, error) {
	listing := gitstate.Listing{}
	err := p.Repo.Walk(p.PolicyTree, path.Join(roles.Dir, string(name)), func(file string, e gitstate.Entry) bool {
		// A folder may also hold a script for its runner, or notes for people.
		if roles.IsFile(file) && !e.IsTree() {
			listing[file] = e.ID
		}
		return false
	})
	if err != nil {
		return nil, err
	}
	files, err := p.Repo.Read(listing, nil)
	if err != nil {
		return nil, err
	}
	return roles.Load(name, files)
}

// Binding returns what a role is bound to for the attempt in hand.
func (v *View) Binding(role record.Role) config.Role {
	s := v.Snapshot
	return s.Config.Binding(role, s.Brief, s.Bundle.AttemptNumber())
}

// exhibit is the loop's change as the given roles may see it.
func (v *View) exhibit(ctx context.Context, viewers ...record.Role) (*runner.Exhibit, error) {
	l := v.Loop
	subject := runner.Subject{
		Root: l.Root(), Item: l.ID.Item(), Base: l.MergeBase.Tree, Change: v.Snapshot.Change, Documents: l.Documents, Policy: l.PolicyTree,
	}
	if l.IsItem() {
		var err error
		if subject.Base, subject.Change, err = v.itemChange(ctx); err != nil {
			return nil, err
		}
	}
	for _, role := range viewers {
		subject.Argvs = append(subject.Argvs, v.Binding(role).Argv)
	}
	return runner.NewExhibit(ctx, l.Repo, subject)
}

// journal commits for roles that run side by side on one loop.
type journal struct {
	mu   sync.Mutex
	view *View
}

// request begins a role's request. A failed call is committed at once. The one
// that answers is left in last, to be committed with its answer.
func (j *journal) request(ctx context.Context, role record.Role, last *record.Call) (runner.Request, *Loop, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	v := j.view
	inputs, err := v.inputs(role)
	return runner.Request{Binding: v.Binding(role), Inputs: inputs, Ended: func(c record.Call) error {
		if c.Attempt = v.Snapshot.Bundle.AttemptNumber(); c.Ending == record.Answered {
			*last = c
			return nil
		}
		return j.record(ctx, fmt.Sprintf("record a call to the %s (%s)", role, strings.ReplaceAll(string(c.Ending), "-", " ")), nil, c)
	}}, v.Loop, err
}

// record commits even after an interrupt, because the calls have been paid for.
func (j *journal) record(ctx context.Context, what string, files record.Files, calls ...record.Call) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	all := record.Files{}
	maps.Copy(all, files)
	if err := all.Put(record.FileTelemetry, j.view.Snapshot.Bundle.Telemetry.With(calls...)); err != nil {
		return err
	}
	after, err := j.view.Loop.Record(context.WithoutCancel(ctx), j.view, what, all)
	if err == nil {
		j.view = after
	}
	return err
}
