// Package runner is the one seam between a loop and whatever answers for a
// role. Budgets, retries, validation and isolation live here, so every role
// and every runner has them. specs/role-contract-v1.md is the contract.
package runner

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"time"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/roles"
	"github.com/git-pdca/gh-pdca/internal/secret"
)

// maxEcho bounds what a repair repeats of the refused answer.
const maxEcho = 64 << 10

// pauses are the waits before each retry of a call that found its service unavailable.
var pauses = []time.Duration{2 * time.Second, 8 * time.Second}

// Request is one step of one role.
type Request struct {
	Role *roles.Role
	// Loop is empty for a question that is about no one loop.
	Loop record.LoopID
	// Binding names the runner and holds the budget, which all calls of the step share.
	Binding config.Role
	// Inputs are on offer, beside the workspace's diff. The role gets those that its manifest lists.
	Inputs    roles.Inputs
	Workspace *Workspace
	// Secrets are masked in what the runner says, as those in the environment always are.
	Secrets secret.Set
	// Postscript follows the prompt. It tells a builder of work that an earlier step left.
	Postscript string
	// Log, if set, gives a writer for one stream of one call. It gets the stream unmasked.
	Log func() io.WriteCloser
	// Ended is told of every call, before the next one starts.
	Ended func(record.Call) error
}

// Outcome is a valid answer and who gave it.
type Outcome[A any] struct {
	Answer A
	Author record.Author
}

// Run asks a role until it gives a valid answer. It tries again when the
// service was unavailable, and once when the answer was absent, did not fit the
// schema, or was refused by check, which may be nil. An error is never a verdict.
func Run[A any](ctx context.Context, req Request, check func(A) error) (Outcome[A], error) {
	offered := roles.Inputs{roles.Diff: req.Workspace.diff}
	maps.Copy(offered, req.Inputs)
	req.Inputs = req.Role.Given(offered)
	prompt, err := req.Role.Prompt(req.Binding.Runner, req.Inputs)
	if err != nil {
		return Outcome[A]{}, err
	}
	var (
		left    = allowanceOf(req.Binding.Budget)
		retries = pauses
		// repair is added to the prompt of the one call that may mend an answer.
		repair     string
		repairUsed bool
	)
	for {
		r, err := req.call(ctx, prompt+req.Postscript+repair, left)
		if err != nil {
			return Outcome[A]{}, fmt.Errorf("run the %s: %w", req.Role.Name, err)
		}
		answer := decodeAnswer(req.Role, &r, check)
		if err := req.Ended(r.Call); err != nil {
			return Outcome[A]{}, err
		}
		left.spend(r.Call)
		unanswered := r.Ending == record.InvalidAnswer || r.Ending == record.NoAnswer
		switch {
		case r.Ending == record.Answered:
			author := record.Author{Runner: r.Runner, Model: r.Model, Confinement: r.confinement}
			return Outcome[A]{Answer: answer, Author: author}, nil
		case ctx.Err() != nil:
			return Outcome[A]{}, context.Cause(ctx)
		case left.usedUp():
			return Outcome[A]{}, req.explain(r)
		case unanswered && !repairUsed:
			// The work stands, and only the answer is asked for again.
			repair, repairUsed = repairNote(r), true
		case r.Ending == record.Unavailable && len(retries) > 0 && left.time > retries[0]:
			if err := pause(ctx, retries[0]); err != nil {
				return Outcome[A]{}, err
			}
			if err := req.readyRetry(ctx); err != nil {
				return Outcome[A]{}, err
			}
			left.time -= retries[0]
			retries, repair = retries[1:], ""
		default:
			return Outcome[A]{}, req.explain(r)
		}
	}
}

// readyRetry deals with what a call left half done. A builder goes on from it, and any other role starts clean.
func (req *Request) readyRetry(ctx context.Context) error {
	if req.Workspace.throwaway {
		return req.Workspace.reset(ctx)
	}
	req.Postscript = cmp.Or(req.Postscript, UnfinishedWork)
	return nil
}

// decodeAnswer returns the answer of a call that ran to its end, and sets the call's Ending by it.
func decodeAnswer[A any](role *roles.Role, r *callResult, check func(A) error) (answer A) {
	if r.Ending != "" {
		return answer
	}
	if len(r.answer) == 0 {
		r.Ending = record.NoAnswer
		return answer
	}
	answer, err := roles.Decode[A](role, r.answer)
	if err == nil && check != nil {
		err = check(answer)
	}
	if err != nil {
		r.Ending, r.detail = record.InvalidAnswer, err.Error()
		return answer
	}
	r.Ending = record.Answered
	return answer
}

// repairNote tells a runner what was wrong with its answer.
func repairNote(r callResult) string {
	const (
		opening = "\n# Repair\n\nYou have been run on this once, and the workspace is as you left it. "
		absent  = "You gave no answer that fits the schema. Finish any work that remains, and give it now. "
		refused = "Your answer was refused. Give it again, whole, with the problem mended and your judgment unchanged. "
		closing = "This is the last chance.\n"
	)
	if len(r.answer) == 0 {
		return opening + absent + closing
	}
	return opening + refused + closing +
		"\n" + roles.Quote("problem", excerpt(r.detail, maxDetail)) +
		"\n" + roles.Quote("refused-answer", excerpt(string(r.answer), maxEcho))
}

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(d):
		return nil
	}
}

// explain names the runner that failed, the cause and the next step.
func (req Request) explain(r callResult) error {
	b := req.Binding
	who := fmt.Sprintf("the %s (%s)", req.Role.Name, req.Binding.Runner)
	raise := func(key string) string {
		return fmt.Sprintf("raise %s in [roles.%s], or ask for less in the brief", key, req.Role.Name)
	}
	said := ""
	if r.detail != "" {
		said = " (" + excerpt(r.detail, maxDetail) + ")"
	}
	switch r.Ending {
	case record.TurnLimit:
		return fault.Heldf("%s used its %d turns without an answer; %s", who, b.MaxTurns, raise("max_turns"))
	case record.CostLimit:
		return fault.Heldf("%s spent its $%g without an answer; %s", who, b.MaxBudgetUSD, raise("max_budget_usd"))
	case record.TimeLimit:
		return fmt.Errorf("%s timed out after %d s and was ended; %s", who, b.TimeoutSecs, raise("timeout_secs"))
	case record.MemoryLimit:
		return fmt.Errorf("%s used more than %d MB of memory and was ended; %s", who, b.MaxMemoryMB,
			raise("max_memory_mb"))
	case record.Unauthorized:
		return fmt.Errorf("%s was refused by its service%s; check its login, key and credit, then run this again",
			who, said)
	case record.UsageLimit:
		limit := &LimitError{Runner: b.Runner, Resets: r.Resets, cause: who + " reached its usage limit" + said}
		return &fault.Error{Kind: fault.Waiting, Err: limit}
	case record.Unavailable:
		return fmt.Errorf("%s could not reach its service%s; run this again later", who, said)
	case record.NoAnswer:
		return fmt.Errorf("%s ended without an answer%s; check its set-up with git pdca doctor, then run this again",
			who, said)
	case record.InvalidAnswer:
		return fmt.Errorf("%s gave no valid answer%s; run this again, or bind the role to another model", who, said)
	default:
		return fmt.Errorf("%s failed%s; mend that, then run this again", who, said)
	}
}
