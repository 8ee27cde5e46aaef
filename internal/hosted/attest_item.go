package hosted

import (
	"context"
	"errors"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/ledger"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// AttestItem gives a work item the decisions made on its ticket, and on every
// pull request that has held its documents. With no forge it does nothing.
func AttestItem(ctx context.Context, l *load.Loop) error {
	if l.Pull != nil {
		return Attest(ctx, l)
	}
	return attestItem(ctx, l, nil)
}

// itemThread is a thread about a work item, with the commit that its pull request is measured from.
type itemThread struct {
	thread
	base record.ObjectID
}

// attestItem is AttestItem. own is the thread of l.Pull, if it has one.
func attestItem(ctx context.Context, l *load.Loop, own *thread) error {
	hub, err := forgeOf(ctx, l)
	if hub == nil {
		return err
	}
	l.Outside = load.Outside{Asked: true, Repo: hub.Repo().String()}
	v, err := l.Load(ctx)
	if err != nil {
		return err
	}
	reports, err := l.OwnReports()
	if err != nil {
		return err
	}
	threads, err := itemThreads(ctx, v, hub, own, reports)
	if err != nil {
		return err
	}
	var (
		statements []verdict.ItemStatement
		notes      []string
		reported   []*record.Decision
	)
	for _, t := range threads {
		counted, ignored := t.Statements(l.Project.Config.GitHub)
		notes = append(notes, ignored...)
		for _, st := range counted {
			then, err := itemAt(ctx, l, st.Commit, t.base)
			if err != nil {
				return err
			}
			statements = append(statements, verdict.ItemStatement{Statement: st, Then: then})
		}
	}
	slices.SortStableFunc(statements, func(a, b verdict.ItemStatement) int { return a.At.Compare(b.At) })
	for _, r := range reports {
		reported = append(reported, r.Attested...)
	}
	attested, unbound := verdict.AttestItem(v.Snapshot, statements, reported)
	l.Outside.Attested, l.Outside.Notes = attested, slices.Concat(notes, unbound)
	return nil
}

func forgeOf(ctx context.Context, l *load.Loop) (forge.Forge, error) {
	if l.Pull != nil {
		return l.Pull.Forge, nil
	}
	return l.Project.ForgeIfAny(ctx)
}

// itemThreads reads the item's ticket and its pull requests. It notes in the loop which of them is its branch's.
func itemThreads(
	ctx context.Context,
	v *load.View,
	hub forge.Forge,
	own *thread,
	reports []*ledger.Report,
) ([]itemThread, error) {
	l, rules := v.Loop, v.Loop.Project.Config.GitHub
	var threads []itemThread
	if number := TicketNumber(v, hub); number > 0 {
		t, err := readThread(ctx, hub, rules, number, nil)
		if err != nil {
			return nil, err
		}
		threads = append(threads, itemThread{thread: t})
	}
	if own != nil {
		l.Outside.PR = l.Pull.Number
		threads = append(threads, itemThread{*own, l.MergeBase.ID})
	} else if l.Visit == nil && l.Branch.Name != "" && l.Branch.Name != l.Project.Default.Name {
		pr, err := FindPull(ctx, l, hub, nil, hub.Repo().Owner)
		if err != nil {
			return nil, err
		}
		if pr != nil {
			l.Outside.PR = pr.Number
		}
	}
	numbers := []int{l.Outside.PR}
	for _, r := range reports {
		numbers = append(numbers, r.PR)
	}
	if published := v.Snapshot.Bundle.Publish; published != nil {
		numbers = append(numbers, published.PR)
	}
	slices.Sort(numbers)
	for _, number := range slices.Compact(numbers) {
		if number == 0 || own != nil && number == l.Pull.Number {
			continue
		}
		pr, err := hub.Pull(ctx, number)
		if err != nil {
			return nil, err
		}
		t, err := readThread(ctx, hub, rules, number, pr)
		if err != nil {
			return nil, err
		}
		threads = append(threads, itemThread{t, pr.Base.Commit})
	}
	return threads, nil
}

// itemAt returns the item at a reviewed commit. It returns nil if there is no
// such commit, or if that held more than the item.
func itemAt(ctx context.Context, l *load.Loop, commit, base record.ObjectID) (*verdict.Snapshot, error) {
	if commit == "" {
		return nil, nil
	}
	onto, err := l.Project.Fetched(ctx, base)
	if errors.Is(err, gitstate.ErrNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	then, err := loopAt(ctx, l.Project, commit, gitstate.Branch{Tip: onto})
	if then == nil || then.ID != l.ID {
		return nil, err
	}
	then.Target, then.Outside.Asked = l.Target, true
	was, err := then.Load(ctx)
	if err != nil {
		return nil, err
	}
	return was.Snapshot, nil
}
