package record

import (
	"path"
	"strings"
	"testing"
)

func TestOnlyExactNamesAreRecords(t *testing.T) {
	scope := ScopeOf("specs", "a/b")
	for file, want := range map[string]bool{
		"specs/a/pr-loops/b/brief.md":                             true,
		"specs/a/pr-loops/b/reviews/security.json":                true,
		"specs/a/pr-loops/b/decisions/0001-signoff-decision.json": true,
		"specs/a/pr-loops/b/iteration-v12/reviews/reviewer.json":  true,
		"specs/a/decisions/0002-approval.json":                    true,
		"specs/a/pr-loops/b/Brief.md":                             false,
		"specs/a/pr-loops/b/reviews/deep/security.json":           false,
		"specs/a/pr-loops/b/reviews/.json":                        false,
		"specs/a/pr-loops/b/decisions/1-clearance.json":           false,
		"specs/a/pr-loops/b/decisions/0000-clearance.json":        false,
		"specs/a/pr-loops/b/decisions/0001-other.json":            false,
		"specs/a/pr-loops/b/iteration-v01/attempt.json":           false,
		"specs/a/pr-loops/b/iteration-v1/graph-state.json":        false,
		"specs/a/pr-loops/b/iteration-v1/iteration-v1/brief.md":   false,
		"specs/a/pr-loops/bb/brief.md":                            false,
		"specs/a/design.md":                                       false,
		"brief.md":                                                false,
	} {
		if got := scope.IsRecord(file, ModeFile); got != want {
			t.Errorf("IsRecord(%q) = %v", file, got)
		}
		if scope.IsRecord(file, "100755") || scope.IsRecord(file, "120000") {
			t.Errorf("%q is a record as a script or a link", file)
		}
		for dir := path.Dir(file); want && dir != "."; dir = path.Dir(dir) {
			if !scope.Encloses(dir) {
				t.Errorf("%q does not enclose the record %q", dir, file)
			}
		}
	}
}

func FuzzLoopID(f *testing.F) {
	for _, s := range []string{"a", "a/b", "a/o__r/b", "../x", "a/b/c", "a/o__r", "-a", "a.lock", "a/pr-loops", "a//b", strings.Repeat("a", 101)} {
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, s string) {
		id, err := ParseLoopID(s)
		if err != nil {
			return
		}
		if !strings.HasPrefix(id.Dir("root"), "root/"+string(id.Item())) || strings.ContainsAny(s, " \\~^:?*[$`'\"") ||
			s[0] == '-' {
			t.Fatalf("%q is unsafe", s)
		}
		if back, ok := LoopAt("root", id.Dir("root")+"/"+FileGraphState); !ok || back != id {
			t.Fatalf("%q comes back from its directory as %q", id, back)
		}
	})
}

func FuzzBundle(f *testing.F) {
	for _, name := range []string{FileAttempt, FileGates, FileSummary, "reviews/reviewer.json", "decisions/0001-clearance.json", "iteration-v1/carry-forward.json"} {
		f.Add(
			name,
			[]byte(
				`{"bundle-format": 1, "change": "`+strings.Repeat(
					"a",
					64,
				)+`", "kind": "clearance", "runner": "manual"}`,
			),
		)
		f.Add(name, []byte(`null`))
	}
	f.Fuzz(func(t *testing.T, name string, data []byte) {
		b := ParseBundle(Files{name: data})
		if IsAttemptFile(name) && name != FileSummaryText && len(b.Damaged) == 0 && b.Attempt == nil &&
			b.Gates == nil &&
			b.Summary == nil &&
			b.Reviews == nil {
			t.Fatalf("%s is neither read nor damaged", name)
		}
		for _, d := range b.Decisions {
			again := &Decision{}
			if written, err := Encode(d); err == nil && (Decode(written, again) != nil || again.Hash() != d.Hash()) {
				t.Fatalf("the decision changes when it is written: %s", written)
			}
		}
	})
}
