package revert

import (
	"context"
	"fmt"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/survey"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// allDependents lists the loops, landed or open, that depend on one, directly or not.
func allDependents(ctx context.Context, p *load.Project, id record.LoopID) ([]record.LoopID, error) {
	type dependent struct {
		ID    record.LoopID
		Needs []record.LoopID
	}
	describe := func(v *load.View, _ record.Files) dependent {
		if v.State() == record.Discontinued {
			return dependent{}
		}
		return dependent{v.Loop.ID, verdict.Prerequisites(v.Snapshot.Brief)}
	}
	isBrief := func(name string) bool { return name == record.FileBrief || name == record.FileBriefText }
	loops, err := survey.Question[dependent]{
		Name:    "needs",
		Reading: survey.Reading{OfAccepted: isBrief},
		Sum:     describe,
	}.Run(
		ctx,
		p,
	)
	if err != nil {
		return nil, err
	}
	err = p.EachOpen(ctx, func(b load.OpenBranch, v *load.View, err error) {
		if err != nil {
			p.Tell(load.Event{Text: fmt.Sprintf("%s may depend on it too, and cannot be read: %v", b.Name, err)})
		} else {
			loops = append(loops, describe(v, nil))
		}
	})
	if err != nil {
		return nil, err
	}
	serves := map[record.LoopID][]record.LoopID{}
	for _, loop := range loops {
		for _, need := range loop.Needs {
			serves[need] = append(serves[need], loop.ID)
		}
	}
	found := []record.LoopID{id}
	for i := 0; i < len(found); i++ {
		found = append(found, serves[found[i]]...)
		delete(serves, found[i])
	}
	slices.Sort(found)
	return slices.DeleteFunc(slices.Compact(found), func(other record.LoopID) bool { return other == id }), nil
}
