package orchestrate

import (
	"context"
	"fmt"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// sendBackConflict takes a loop that does not apply off the line. order has every loop that had passed.
func (s *stack) sendBackConflict(ctx context.Context, order []*job, j *job, conflict error) error {
	earlier := order[:slices.Index(order, j)]
	passed := slices.DeleteFunc(slices.Clone(earlier), func(other *job) bool { return !other.passed })
	partner, err := s.partnerOf(j, passed, func(jobs []*job) (bool, error) {
		_, conflicting, err := overlay(ctx, s.project(), jobs)
		if conflicting != nil {
			return true, nil
		}
		return false, err
	})
	if err != nil {
		return err
	}
	r := repair{why: "It does not fit on " + s.project().Base.Name + " as that is now."}
	if partner != nil {
		r = repair{on: []record.LoopID{partner.id}, why: "It changed the same lines as " + partner.id.Short() + "."}
		// If many tasks add to one list, they form one stack now, and not one step of it in each pass.
		for _, other := range earlier {
			if other.curable && slices.Contains(s.repairs.of[other.id].on, partner.id) && shareAFile(j, other) {
				r.on = append(r.on, other.id)
			}
		}
	}
	s.sendBack(j, r, fault.Heldf("it %w", conflict))
	return nil
}

func shareAFile(a, b *job) bool {
	paths := b.view.Snapshot.Change.Paths()
	return slices.ContainsFunc(a.view.Snapshot.Change.Paths(), func(file string) bool {
		return slices.Contains(paths, file)
	})
}

// sendBackBreak traces red gates to two loops, by halving, and takes the later one off the line.
// Here a, b and c are green together, and d turns them red. Then d is tried with ever fewer of them:
//
//	a b c d e f   red        a b d   red
//	a b c         green      a d     green, so d breaks the gates together with b
//	a b c d       red
func (s *stack) sendBackBreak(ctx context.Context, passed []*job, red []record.GateResult) error {
	// Loops that conflict here apply only with others that were left out, so they count as green.
	isRed := func(jobs []*job) (bool, error) {
		found, err := s.tryTogether(ctx, jobs)
		if len(found.red) > 0 {
			red = found.red // Each set that fails is smaller than the last, so this is nearer the cause.
		}
		return len(found.red) > 0, err
	}
	last, err := firstTrue(len(passed)-1, func(i int) (bool, error) { return isRed(passed[:i+1]) })
	if err != nil {
		return err
	}
	j := passed[last]
	partner, err := s.partnerOf(j, passed[:last], isRed)
	if err != nil {
		return err
	}
	var r repair
	with, mend := s.project().Base.Name, "rebase it, and mend that"
	if partner != nil {
		with, r.on = partner.id.Short(), []record.LoopID{partner.id}
		mend = fmt.Sprintf("add %q to its brief, and mend that", string(record.FieldStacksOn)+": "+with)
	}
	failure := verdict.OfRows(red).Reason()
	r.why = fmt.Sprintf("It passed alone, but together with %s, %s", with, failure)
	s.sendBack(j, r, fault.Heldf("together with %s, %s; %s", with, failure, mend))
	return nil
}

// partnerOf returns the first of the earlier loops with which j fails, given that it fails with them all.
// It returns nil if j fails with no more than the target and what j needs.
func (s *stack) partnerOf(j *job, earlier []*job, fails func([]*job) (bool, error)) (*job, error) {
	below := s.graph.Below(j.id)
	isBelow := func(other *job) bool { return slices.Contains(below, other.id) }
	beside := slices.DeleteFunc(slices.Clone(earlier), isBelow)
	n, err := firstTrue(len(beside), func(n int) (bool, error) {
		leftOut := func(other *job) bool { return slices.Contains(beside[n:], other) }
		return fails(append(slices.DeleteFunc(slices.Clone(earlier), leftOut), j))
	})
	if err != nil {
		return nil, err
	}
	if n == 0 {
		return nil, nil
	}
	return beside[n-1], nil
}

// firstTrue returns, by halving, the least i from 0 to last for which test holds. It takes that for granted of last.
func firstTrue(last int, test func(i int) (bool, error)) (int, error) {
	for first := 0; first < last; {
		middle := (first + last) / 2
		holds, err := test(middle)
		if err != nil {
			return 0, err
		}
		if holds {
			last = middle
		} else {
			first = middle + 1
		}
	}
	return last, nil
}
