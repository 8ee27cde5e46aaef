package verdict

import (
	"strings"
	"testing"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/record"
)

func TestOfLanding(t *testing.T) {
	accepted := func(edits ...func(*Snapshot)) *Snapshot {
		s := acceptedLoop().as(LandedLoop).Snapshot
		for _, edit := range edits {
			edit(s)
		}
		return s
	}
	otherContent := func(s *Snapshot) {
		s.Change = append(s.Change, record.FileChange{Path: "zz.txt", NewMode: record.ModeFile, New: "1"})
		s.Binding.Change = s.Change.Digest()
	}
	byForge := &record.Report{Reporter: record.ByAction, Accepted: true, Merge: &record.Merge{}}
	byHook := &record.Report{Reporter: record.ByCLI, Accepted: true, Merge: &record.Merge{}}
	for _, c := range []struct {
		name string
		got  Landing
		want Standing
	}{
		{"accepted", OfLanding(accepted()), Accepted},
		{"never accepted", OfLanding(readyLoop().as(LandedLoop).Snapshot), Forced},
		{"other content", OfLanding(accepted(otherContent)), Forced},
		{"another target", OfLanding(accepted(func(s *Snapshot) { s.Target = "v2" })), Forced},
		{"an unlisted signer", OfLanding(accepted(func(s *Snapshot) { s.Signatures = nil })), Forced},
		{"too few accepts", OfLanding(accepted(func(s *Snapshot) { s.Config.Approval.Count = 2 })), Forced},
		{"the forge's report", Vouched(accepted(), byForge), Reported},
		{"the forge's report of other content", Vouched(accepted(otherContent), byForge), Forced},
		{"a report with no approval", Vouched(readyLoop().as(LandedLoop).Snapshot, byForge), Forced},
		{"a hook's note", Vouched(accepted(), byHook), Forced},
	} {
		t.Run(c.name, func(t *testing.T) {
			forced := c.want == Forced
			if c.got.Standing != c.want || forced != (len(c.got.By) == 0) || forced != (len(c.got.NeverPassed) > 0) {
				t.Errorf("got %+v, want %s", c.got, c.want)
			}
		})
	}
}

func TestMoved(t *testing.T) {
	const root = "docs/specs"
	first := func(dir string, id record.LoopID) string { return id.Dir(dir) + "/" + record.FileGraphState }
	gone := func(id record.LoopID, blob record.ObjectID) record.FileChange {
		return record.FileChange{Path: first(root, id), OldMode: record.ModeFile, Old: blob}
	}
	added := func(dir string, id record.LoopID, blob record.ObjectID) record.FileChange {
		return record.FileChange{Path: first(dir, id), NewMode: record.ModeFile, New: blob}
	}
	for _, c := range []struct {
		name    string
		added   record.Change
		reverts record.LoopID
	}{
		{"both", record.Change{added(".specs", "a/x", "1"), added(".specs", "b/x", "2")}, ""},
		{"only the first", record.Change{added(".specs", "a/x", "1")}, "b/x"},
		{"only the last", record.Change{added(".specs", "b/x", "2")}, "a/x"},
		{"one as another loop", record.Change{added(".specs", "a/x", "3"), added(".specs", "b/x", "2")}, "a/x"},
		{"one under another name", record.Change{added(".specs", "c/x", "1"), added(".specs", "b/x", "2")}, "a/x"},
		{"to two places", record.Change{added("attic", "a/x", "1"), added(".specs", "b/x", "2")}, "a/x"},
	} {
		t.Run(c.name, func(t *testing.T) {
			loose := Loose{Config: config.Default(), Change: append(c.added, gone("a/x", "1"), gone("b/x", "2"))}
			got := OfLoose(loose).Moved(nil)
			if got.Standing != Uncovered || got.Reverts != c.reverts {
				t.Errorf("got %+v, want an uncovered revert of %q", got, c.reverts)
			}
		})
	}
}

func TestOfLoose(t *testing.T) {
	policy := config.Default()
	policy.Exempt.Paths = config.Globs{"docs/**"}
	// A path that begins with "-" is deleted, and any other is added.
	change := func(paths ...string) (c record.Change) {
		for _, file := range paths {
			if gone, ok := strings.CutPrefix(file, "-"); ok {
				c = append(c, record.FileChange{Path: gone, OldMode: record.ModeFile, Old: "1"})
			} else {
				c = append(c, record.FileChange{Path: file, NewMode: record.ModeFile, New: "1"})
			}
		}
		return c
	}
	const item = "docs/specs/login/"
	for _, c := range []struct {
		name    string
		loose   Loose
		want    Standing
		reverts record.LoopID
	}{
		{"nothing", Loose{}, Exempt, ""},
		{"exempt paths", Loose{Change: change("docs/a.md")}, Exempt, ""},
		{"code beside them", Loose{Change: change("docs/a.md", "main.go")}, Uncovered, ""},
		{"the first signers", Loose{Change: change(record.FileSigners), Unfinished: true}, Exempt, ""},
		{"the first signers, with code", Loose{Change: change(record.FileSigners, "main.go"), Unfinished: true}, Uncovered, ""},
		{"later signers", Loose{Change: change(record.FileSigners)}, Uncovered, ""},
		{"an item's documents", Loose{Change: change(item+"design.md", item+record.FileGraphState), Item: "login"}, Exempt, ""},
		{"an item's documents, with code", Loose{Change: change(item+"design.md", "main.go"), Item: "login"}, Uncovered, ""},
		{"an item's lost decision", Loose{Change: change("-" + item + "decisions/0001-approval.json"), Item: "login"}, Uncovered, ""},
		{"a revert", Loose{Change: change("-" + item + "pr-loops/api/" + record.FileGraphState)}, Uncovered, "login/api"},
	} {
		t.Run(c.name, func(t *testing.T) {
			c.loose.Config = policy
			if got := OfLoose(c.loose); got.Standing != c.want || got.Reverts != c.reverts {
				t.Errorf("got %+v, want %s", got, c.want)
			}
		})
	}
}
