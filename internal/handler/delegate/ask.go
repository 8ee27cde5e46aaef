// Package delegate gives a role its work: to a runner, whose answer it commits, or as an assignment to whoever
// does it by hand.
package delegate

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"

	"github.com/git-pdca/gh-pdca/internal/drive"
	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/load"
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

// Consult puts a question that is about no one loop, on the default branch.
// It commits nothing, so the caller must record the calls, which are returned even with an error.
func Consult[A any](
	ctx context.Context,
	p *load.Project,
	q Question[A],
) (out runner.Outcome[A], calls []record.Call, err error) {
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

// runRole completes a request with the role's folder and a workspace, and runs it.
func runRole[A any](ctx context.Context, p *load.Project, id record.LoopID, role record.Role, req runner.Request,
	open func(context.Context) (*runner.Workspace, error), check func(A) error,
) (out runner.Outcome[A], err error) {
	if !req.Binding.Runner.Unattended() {
		return out, fault.Usagef("no runner is bound to the %s; add [roles.%[1]s] to %s on %s",
			role, record.FileConfig, p.Default.Name)
	}
	if req.Role, err = p.Role(role); err != nil {
		return out, err
	}
	if req.Secrets, err = p.Secrets(); err != nil {
		return out, err
	}
	task := fmt.Sprintf("%s (%s)", role, req.Binding.Runner)
	req.Log = func() io.WriteCloser { return p.LogWriter(id, string(role), task, req.Secrets) }
	p.Tell(load.Event{Loop: id, Task: task})
	defer func() {
		result := "answered"
		if _, limited := errors.AsType[*runner.LimitError](err); limited {
			result = "paused"
		} else if err != nil {
			result = "failed"
		}
		p.Tell(load.Event{Loop: id, Task: task, Done: true, Text: result})
	}()
	if req.Workspace, err = open(ctx); err != nil {
		return out, err
	}
	out, err = runner.Run(ctx, req, check)
	return out, errors.Join(err, req.Workspace.Release())
}

// Ask puts a question about a loop, and commits every call to its telemetry.
func Ask[A any](ctx context.Context, t *drive.Txn, q Question[A]) (answer A, err error) {
	shown, err := exhibit(ctx, t.View, q.Role)
	if err != nil {
		return answer, err
	}
	answer, err = ask(ctx, &recorder{txn: t}, shown, q)
	return answer, orWithoutAgent(err, t.View, q.Role)
}

func ask[A any](ctx context.Context, rec *recorder, shown *runner.Exhibit, q Question[A]) (answer A, err error) {
	var last record.Call
	req, err := rec.request(ctx, q.Role, &last)
	if err != nil {
		return answer, err
	}
	maps.Copy(req.Inputs, q.Inputs)
	l := rec.txn.Loop
	out, err := runRole(ctx, l.Project, l.ID, q.Role, req, shown.Open, q.Check)
	if err != nil {
		return answer, err
	}
	var files record.Files
	if q.Keep != nil {
		files, err = q.Keep(out.Answer, out.Author)
	}
	return out.Answer, errors.Join(err, rec.record(ctx, fmt.Sprintf("record the %s's answer", q.Role), files, last))
}
