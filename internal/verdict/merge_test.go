package verdict

import (
	"reflect"
	"strings"
	"testing"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/record"
)

func acceptedLoop() prLoop { return readyLoop().decided(record.TokenAccept) }

func (l prLoop) as(subject Subject) prLoop {
	return l.with(func(s *Snapshot) { s.Subject = subject })
}

func bareChange(edits ...func(*Snapshot)) *Snapshot {
	s := startedLoop().changed("one").as(NoLoop).Snapshot
	s.ID = ""
	for _, edit := range edits {
		edit(s)
	}
	return s
}

func TestMerge(t *testing.T) {
	byBot := func(s *Snapshot) {
		s.Config.Exempt.Authors, s.Pull = []string{"@Bot"}, &PullRequest{Author: "bot", AsPushed: true}
	}
	exemptPaths := func(s *Snapshot) { s.Config.Exempt.Paths = config.Globs{"**"} }
	editsPolicy := func(s *Snapshot) { s.Change[0].Path = record.FileConfig }
	reported := func(subject Subject, r record.Report) *Snapshot {
		return acceptedLoop().as(subject).with(func(s *Snapshot) { s.Report = &r }).Snapshot
	}
	newBase := acceptedLoop().with(func(s *Snapshot) { s.Tree = "moved" }).Snapshot
	landed := func(l Landing) *Snapshot {
		return acceptedLoop().as(LandedLoop).with(func(s *Snapshot) { s.Landing = &l }).Snapshot
	}
	forcedInLedger := landed(Landing{Standing: Accepted})
	forcedInLedger.Report = &record.Report{Target: "main", Merge: &record.Merge{}}
	for _, c := range []struct {
		name     string
		snapshot *Snapshot
		branch   Branch
		status   Status
		reason   string
	}{
		{"accepted", acceptedLoop().Snapshot, Branch{}, Pass, ""},
		{"not accepted", readyLoop().Snapshot, Branch{}, Waiting, "nobody has accepted"},
		{"an accept that nobody verified", acceptedLoop().with(func(s *Snapshot) { s.Signatures = nil }).Snapshot, Branch{}, Waiting, "nobody has accepted"},
		{"on an unlanded loop", acceptedLoop().Snapshot, Branch{Under: []record.LoopID{"low/change"}}, Held, "sits on low, which"},
		{"on a newer base", newBase, Branch{}, Owed, "not yet run"},
		{"landed", landed(Landing{Standing: Accepted}), Branch{}, Pass, "landed on main"},
		{"landed as other content", landed(Landing{Standing: Forced}), Branch{}, Held, "without being accepted"},
		{"landed, and reverted", landed(Landing{Standing: Accepted, RevertedBy: "abc"}), Branch{}, Held, "reverted by commit abc"},
		{"landed, with more commits", landed(Landing{Standing: Accepted}), Branch{Beyond: true}, Held, "gives no verdict"},
		{"landed, whatever the ledger says", forcedInLedger, Branch{}, Pass, "landed on main"},
		{"landed only by the ledger's word", reported(LandedLoop, record.Report{Accepted: true, Merge: &record.Merge{}}), Branch{}, Held, "do not show how it landed"},
		{"accepted only by the ledger's word", reported(ReportedLoop, record.Report{Accepted: true}), Branch{}, Held, "only the ledger"},
		{"no change", bareChange(func(s *Snapshot) { s.Change = nil }), Branch{}, Pass, "no change"},
		{"no change during a rebase", bareChange(func(s *Snapshot) { s.Change = nil }), Branch{Rebasing: "fix"}, Held, "a rebase"},
		{"no loop", bareChange(), Branch{}, Held, "no loop of its own"},
		{"exempt paths", bareChange(exemptPaths), Branch{}, Pass, "by its paths"},
		{"exempt paths that hold the policy", bareChange(exemptPaths, editsPolicy), Branch{}, Held, "no loop of its own"},
		{"an exempt author", bareChange(byBot), Branch{}, Pass, "by its author"},
		{"an exempt author who edits the policy", bareChange(byBot, editsPolicy), Branch{}, Held, "no loop of its own"},
		{"an exempt author, and local commits", bareChange(byBot, func(s *Snapshot) { s.Pull.AsPushed = false }), Branch{}, Held, "no loop"},
		{"an item's unfinished documents", itemAt("design").Snapshot, Branch{OwnItem: true}, Pass, "only this work item's"},
		{"a complete item, from another change", itemAt(NodeComplete).Snapshot, Branch{Beyond: true}, Held, "gives no verdict"},
	} {
		t.Run(c.name, func(t *testing.T) {
			v := Merge(c.snapshot, c.branch)
			if v.Status() != c.status || !strings.Contains(v.Reason(), c.reason) ||
				(v.Err() == nil) != (c.status == Pass) {
				t.Errorf("it is %s (%v): %s", v.Status(), v.Err(), v.Reason())
			}
		})
	}
}

func TestNoOtherPackageCanMakeAVerdictPass(t *testing.T) {
	for field := range reflect.TypeFor[Verdict]().Fields() {
		if field.IsExported() || field.Anonymous {
			t.Errorf("Verdict exposes its field %s", field.Name)
		}
	}
	if zero := (Verdict{}); zero.Done() || zero.Err() == nil {
		t.Error("the zero Verdict passes")
	}
}

func TestASnapshotHoldsNoCode(t *testing.T) {
	for field := range reflect.TypeFor[Snapshot]().Fields() {
		if field.Type.Kind() == reflect.Func {
			t.Errorf("Snapshot.%s is a function, which could do I/O", field.Name)
		}
	}
}

func TestEveryJudgeOfRowsAgreesOnRed(t *testing.T) {
	for _, c := range []struct {
		result         record.Result
		gating, advice bool // Whether it stops a change in a gating gate, and in an advisory one.
	}{
		{record.Pass, false, false},
		{record.Fail, true, false},
		{record.Blocked, true, false},
		{record.NoVerdict, true, true},
	} {
		for gating, want := range map[bool]bool{true: c.gating, false: c.advice} {
			l := builtLoop().gated(c.result)
			l.Gates[0].Gating = &gating
			rows := l.Current().Gates.Rows
			summed, _ := SumUp(rows)
			queued := Required{State: forge.Success}.InQueue(acceptedLoop().Snapshot, rows)
			for judge, stops := range map[string]bool{
				"the walk": len(Waivable(l.Snapshot)) > 0, "gates": OfRows(rows).Status() != Pass,
				"another repository": summed.Red(), "the queue": queued.State != forge.Success,
			} {
				if stops != want {
					t.Errorf("%s, gating %t: %s stops it: %t", c.result, gating, judge, stops)
				}
			}
		}
	}
}

func TestRequiredOf(t *testing.T) {
	own, fork := &forge.Pull{}, &forge.Pull{Head: forge.Side{Repo: forge.Repo{Owner: "them"}}}
	for _, c := range []struct {
		name  string
		loop  prLoop
		sub   Submission
		state forge.State
	}{
		{"accepted", acceptedLoop(), Submission{Pull: own, Gated: true}, forge.Success},
		{"before CI's gates", acceptedLoop(), Submission{Pull: own}, forge.Pending},
		{"into a queue's branch", acceptedLoop(), Submission{Pull: own, Gated: true, IntoQueue: true}, forge.Failure},
		{"with workflows skipped", acceptedLoop(), Submission{Pull: own, Gated: true, Unwatched: true}, forge.Failure},
		{"a fork's own policy", acceptedLoop().with(func(s *Snapshot) { s.Enforced = false }), Submission{Pull: fork, Gated: true}, forge.Failure},
		{"waiting", readyLoop(), Submission{Pull: own, Gated: true}, forge.Pending},
		{"sent back", readyLoop().decided(record.TokenIterateDo).archived(), Submission{Pull: own, Gated: true}, forge.Failure},
		{"red", builtLoop().gated(record.Fail), Submission{Pull: own, Gated: true}, forge.Failure},
		{"no verdict", builtLoop().gated(record.NoVerdict), Submission{Pull: own, Gated: true}, forge.Errored},
	} {
		if got := RequiredOf(Merge(c.loop.Snapshot, Branch{}), c.loop.Snapshot, c.sub); got.State != c.state {
			t.Errorf("%s: it is %s: %s", c.name, got.State, got.Reason)
		}
	}
}
