package load

import (
	"context"
	"fmt"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// Check returns the loop with the verdict on merging its branch.
func (l *Loop) Check(ctx context.Context) (*View, error) {
	v, err := l.Load(ctx)
	if err != nil {
		return nil, err
	}
	return v.ForMerge(ctx)
}

// ForMerge returns the view with the verdict on merging its branch, which also
// answers for whatever else the branch carries.
func (v *View) ForMerge(ctx context.Context) (*View, error) {
	branch, err := readBranch(ctx, v)
	if err != nil {
		return nil, err
	}
	checked, err := v.checked(ctx, func(s *verdict.Snapshot) verdict.Verdict { return verdict.Merge(s, branch) })
	if err != nil {
		return nil, err
	}
	if p := v.Loop.Project; p.choice == baseOfBrief && checked.Status() == verdict.Pass {
		const format = "this is the verdict for %s, which its brief names, and not for %s"
		checked.Notes = append(slices.Clip(checked.Notes), fmt.Sprintf(format, p.Base.Name, p.Default.Name))
	}
	return checked, nil
}

// ForListing returns the view of a work item that is checked among all the others, with no branch to merge.
func (v *View) ForListing(ctx context.Context) (*View, error) { return v.checked(ctx, verdict.Listed) }

// checked returns a copy of the view with a check's verdict. For a check, the ledger can only refuse.
func (v *View) checked(ctx context.Context, check func(*verdict.Snapshot) verdict.Verdict) (*View, error) {
	if !v.restsOnLedger() {
		checked := *v
		checked.Verdict = check(v.Snapshot)
		return &checked, nil
	}
	signed := v.Loop.newView()
	if err := readItem(ctx, signed, verdict.Refusals); err != nil {
		return nil, err
	}
	signed.judged(check(signed.Snapshot))
	signed.Notes = append(signed.Notes, "GitHub was not asked, so the approvals given there do not count")
	return signed, nil
}

// readBranch reads what the branch carries beside its loop.
func readBranch(ctx context.Context, v *View) (verdict.Branch, error) {
	l, head := v.Loop, v.Loop.Project.Head
	b := verdict.Branch{Head: describe(head), Under: l.Under}
	if l.Repo.Shallow && l.Subject != verdict.ImportedLoop && (l.Landed() || len(l.Commits) == 0) {
		return b, fmt.Errorf(
			"this shallow clone cannot tell the change from %s; run git fetch --unshallow",
			l.Target.Name,
		)
	}
	switch l.Subject {
	case verdict.NoLoop:
		if l.Branch.Name == "" {
			b.Rebasing = l.Repo.Rebasing()
		}
	case verdict.WorkItem:
		b.OwnItem = l.Visit == nil
		b.Beyond = len(v.Snapshot.Diff) > 0 || l.Branch.Tip.ID != head.Tip.ID
	case verdict.LandedLoop:
		target := l.Target
		if l.Project.choice == baseOfBrief {
			// Anyone can make a branch that holds their commits, and name it in a brief.
			target = l.Project.Default
		}
		span, err := l.Repo.Between(ctx, target.Tip.ID, head.Tip.ID)
		if err != nil {
			return b, err
		}
		b.Beyond = len(span.Commits) > 0
		if len(l.Commits) > 0 && l.CheckedOut() {
			b.Onto = l.Target.Label()
			b.LandedAt, err = v.landedAt()
		}
		return b, err
	case verdict.OpenLoop:
		outdated, err := l.standsInForBorrowed()
		if outdated {
			b.Outdated = l.Branch.Name
		}
		return b, err
	case verdict.ImportedLoop, verdict.ReportedLoop:
	}
	return b, nil
}
