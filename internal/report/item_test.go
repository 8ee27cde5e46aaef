package report

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/git-pdca/gh-pdca/internal/record"
)

func TestWaves(t *testing.T) {
	type needs = map[record.LoopID][]record.LoopID
	for name, c := range map[string]struct {
		needs needs
		want  [][]Part
	}{
		"an implied need is not drawn": {
			needs{"a": nil, "b": {"a"}, "c": {"a", "b", "elsewhere"}},
			[][]Part{{{ID: "a"}}, {{ID: "b", Needs: []record.LoopID{"a"}}}, {{ID: "c", Needs: []record.LoopID{"b"}}}},
		},
		"a cycle hides no loop": {needs{"a": {"b"}, "b": {"a"}}, [][]Part{{{ID: "a"}, {ID: "b"}}}},
	} {
		parts := map[record.LoopID]*Part{}
		for id, needs := range c.needs {
			parts[id] = &Part{ID: id, Needs: needs}
		}
		var got [][]Part
		for i, wave := range inWaves(parts) {
			got = append(got, nil)
			for _, part := range wave {
				got[i] = append(got[i], Part{ID: part.ID, Needs: append([]record.LoopID(nil), part.Needs...)})
			}
		}
		if diff := cmp.Diff(c.want, got, cmp.AllowUnexported(Part{})); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}
