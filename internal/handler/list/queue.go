package list

import (
	"cmp"
	"context"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/output"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// Queue lists the loops that wait for a person's decision, in the order of InTurn.
func Queue(ctx context.Context, p *load.Project) ([]output.Loop, error) {
	lines, err := InTurn(ctx, p)
	return slices.DeleteFunc(lines, func(r output.Loop) bool { return !AwaitsDecision(r) }), err
}

// AwaitsDecision reports whether a loop waits for a sign-off, or was escalated.
func AwaitsDecision(r output.Loop) bool {
	return r.State == record.AwaitingSignoff || r.Node == verdict.NodeEscalated
}

// InTurn lists the loops that have not landed, each after its prerequisites, and otherwise cheapest first:
// fewest open findings, then fewest files.
func InTurn(ctx context.Context, p *load.Project) ([]output.Loop, error) {
	lines, err := listUnlanded(ctx, p)
	slices.SortStableFunc(lines, func(a, b output.Loop) int {
		return cmp.Or(a.OpenFindings-b.OpenFindings, a.ChangedFiles-b.ChangedFiles)
	})
	return prerequisitesFirst(lines), err
}

// prerequisitesFirst moves each loop's prerequisites ahead of it, and keeps the order otherwise.
func prerequisitesFirst(lines []output.Loop) []output.Loop {
	left := make(map[record.LoopID]*output.Loop, len(lines))
	for i := range lines {
		left[lines[i].ID] = &lines[i]
	}
	ordered := make([]output.Loop, 0, len(lines))
	var place func(record.LoopID)
	place = func(id record.LoopID) {
		line := left[id]
		if line == nil {
			return
		}
		delete(left, id) // This also ends a cycle.
		for _, need := range line.DependsOn {
			place(need)
		}
		ordered = append(ordered, *line)
	}
	for _, line := range lines {
		place(line.ID)
	}
	return ordered
}

// WaitingAt says what a loop needs a person for, if anything.
func WaitingAt(p *load.Project, r output.Loop) (output.Waiting, bool) {
	w := output.Waiting{Loop: r.ID, Why: r.Reason}
	switch {
	case r.Running != nil:
		return w, false
	case r.Node == verdict.NodeEscalated:
		w.Kind = output.WaitEscalated
	case r.State == record.AwaitingSignoff:
		w.Kind = output.WaitSignoff
	case r.Failure != "":
		w.Kind, w.Why = output.WaitFailed, r.Failure
	case r.Status == verdict.Failed:
		w.Kind = output.WaitFailed
	default:
		return w, false
	}
	w.Commands = []string{cmp.Or(r.Next.Command, p.Program+" status "+string(r.ID))}
	return w, true
}

// withActivity adds what this machine is doing, or failed to do, to the lines of loops that have not landed.
func withActivity(p *load.Project, lines []output.Loop) ([]output.Loop, error) {
	active, err := p.Activity().Loops()
	for i := range lines {
		if slices.Contains(active, lines[i].ID) {
			p.AddActivity(&lines[i])
		}
	}
	return lines, err
}
