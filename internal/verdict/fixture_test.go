package verdict

import (
	"time"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// prLoop builds the snapshot of a PR loop, step by step.
type prLoop struct{ *Snapshot }

const forged = "forged"

func startedLoop() prLoop {
	l := prLoop{&Snapshot{
		ID: "fix/change", Graph: record.PRLoop, Config: config.Default(), Enforced: true, Program: "git pdca",
		Bundle: &record.Bundle{}, Target: "main",
		Subject: OpenLoop,
	}}
	gate := config.NewGate("test", "true")
	l.Gates = []Gate{{Gate: gate, Digest: gate.Definition()}}
	return l.changed("")
}

func (l prLoop) briefed() prLoop {
	const blob = "brief"
	l.Brief = &record.Brief{Blob: blob, Branch: "main"}
	for _, field := range record.RequiredFields {
		l.Brief.Parts = append(l.Brief.Parts, record.BriefPart{Field: field, Value: "set"})
	}
	l.Bundle.Brief, l.Binding.Brief = l.Brief, blob
	return l
}

func (l prLoop) changed(blob record.ObjectID) prLoop {
	if l.Change = nil; blob != "" {
		l.Change = record.Change{{Path: "a.go", NewMode: record.ModeFile, New: blob}}
	}
	l.Binding.Change, l.Tree = l.Change.Digest(), l.Change.Digest()
	return l
}

func (l prLoop) gated(result record.Result) prLoop {
	l.Bundle.Gates = &record.Gates{
		Rows: []record.GateResult{{ID: "test", Definition: l.Gates[0].Digest, Tree: l.Tree, Result: result}},
	}
	return l
}

func (l prLoop) attempted() prLoop {
	l.Bundle.Attempt = &record.Attempt{
		Binding: l.Binding,
		Author:  record.Author{Runner: record.Manual},
		Files:   l.Change,
	}
	return l
}

func (l prLoop) bound(role record.Role, runner record.Runner) prLoop {
	if l.Config.Roles == nil {
		l.Config.Roles = map[record.Role]config.Role{}
	}
	l.Config.Roles[role] = config.Role{Runner: runner}
	return l
}

func (l prLoop) reviewed(role record.Role, rows ...record.VerdictRow) prLoop {
	l.Bundle.Reviews = append(
		l.Bundle.Reviews,
		&record.Review{Binding: l.Binding, Role: role, Author: record.Author{Runner: record.Command}, Verdicts: rows},
	)
	return l
}

func (l prLoop) summarised() prLoop {
	l.Bundle.Summary = Summary(l.Snapshot)
	return l
}

func (l prLoop) decided(token record.Token, edits ...func(*record.Decision)) prLoop {
	d := Draft(record.KindSignoff, l.Snapshot)
	d.Token, d.Note = token, record.Note{By: "dev", At: time.Unix(int64(len(l.Bundle.Decisions)+1), 0), Reason: "why"}
	d.After = record.OrderOf(l.Bundle.Decisions).Latest()
	for _, edit := range edits {
		edit(d)
	}
	l.Bundle.Decisions = append(l.Bundle.Decisions, d)
	l.Signatures = append(l.Signatures, Signature{Valid: d.Signature != forged, Flaw: d.Signature})
	return l
}

func (l prLoop) archived() prLoop {
	carried, _ := CarryForward(l.Snapshot)
	b := l.Bundle
	b.Iterations, b.Attempt, b.Gates, b.Reviews, b.Summary = append(b.Iterations, carried), nil, nil, nil, nil
	return l
}

func (l prLoop) with(edit func(*Snapshot)) prLoop {
	edit(l.Snapshot)
	return l
}

func builtLoop() prLoop   { return startedLoop().briefed().changed("one") }
func checkedLoop() prLoop { return builtLoop().gated(record.Pass).attempted() }
func readyLoop() prLoop   { return checkedLoop().summarised() }
