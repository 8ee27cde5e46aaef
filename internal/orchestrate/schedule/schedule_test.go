package schedule

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/testenv/property"
)

func ids(list string) []record.LoopID {
	var all []record.LoopID
	for name := range strings.FieldsSeq(list) {
		all = append(all, record.LoopID(name))
	}
	return all
}

func TestWaves(t *testing.T) {
	for name, c := range map[string]struct {
		loops []Loop
		want  string
	}{
		"needs": {
			[]Loop{{ID: "c", Needs: ids("a b")}, {ID: "b", Needs: ids("a")}, {ID: "a"}, {ID: "d"}},
			"[[a d] [b] [c]]",
		},
		"a conflict goes by id": {[]Loop{{ID: "t10"}, {ID: "t9", Conflicts: ids("t10 elsewhere t9")}}, "[[t9] [t10]]"},
		"unless needs say": {
			[]Loop{{ID: "a", Needs: ids("b"), Conflicts: ids("c")}, {ID: "b", Needs: ids("c")}, {ID: "c"}},
			"[[c] [b] [a]]",
		},
		"a plan with a gap": {
			[]Loop{{ID: "a", Wave: 7}, {ID: "b", Wave: 1}, {ID: "c", Wave: 1}, {ID: "d", Wave: 9}},
			"[[b c] [a] [d]]",
		},
		"only its own needs": {
			[]Loop{{ID: "a", Wave: 1}, {ID: "b", Wave: 2, OnlyNeeds: true}, {ID: "c", Wave: 3}},
			"[[a b] [c]]",
		},
		"an unknown need": {[]Loop{{ID: "a", Needs: ids("x")}}, "a depends on x, and there is no such loop"},
		"a cycle": {
			[]Loop{{ID: "a", Needs: ids("b")}, {ID: "b", Needs: ids("c")}, {ID: "c", Needs: ids("b")}},
			"b depends on itself: b → c → b",
		},
		"a cycle through waves": {
			[]Loop{{ID: "a", Wave: 1, Needs: ids("b")}, {ID: "b", Wave: 2}},
			"a depends on itself: a → b → a",
		},
	} {
		g, err := New(c.loops)
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprint(g.Waves())
		}
		if !strings.HasPrefix(got, c.want) {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

// Whatever order the lanes end in, a loop starts as soon as its needs have
// passed and never before, and a failure stops exactly what stands on it.
func TestQueue(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		names := rapid.Permutation(ids("a b c d e f g h")).Draw(t, "order")
		some := func(of []record.LoopID, label string) []record.LoopID {
			return slices.DeleteFunc(slices.Clone(of), func(record.LoopID) bool {
				return rapid.IntRange(0, 4).Draw(t, label) > 0
			})
		}
		var loops []Loop
		for i, id := range names {
			loops = append(
				loops,
				Loop{
					ID:        id,
					Needs:     some(names[:i], "need"),
					Conflicts: some(names, "conflict"),
					OnlyNeeds: rapid.Bool().Draw(t, "only needs"),
					Wave:      rapid.IntRange(0, 1).Draw(t, "staged") * (1 + i/3),
				},
			)
		}
		g, err := New(loops)
		if err != nil {
			t.Fatal(err)
		}
		for _, l := range loops {
			for _, other := range loops {
				below, above := slices.Contains(g.Below(l.ID), other.ID), slices.Contains(g.Above(l.ID), other.ID)
				byWave := !l.OnlyNeeds && 0 < other.Wave && other.Wave < l.Wave
				if !below && (slices.Contains(l.Needs, other.ID) || byWave) ||
					below == above && other.ID != l.ID && slices.Contains(l.Conflicts, other.ID) {
					t.Fatalf("%s and %s are out of order", l.ID, other.ID)
				}
			}
		}
		failing := some(names, "fails")
		var running, finished []record.LoopID
		for q := g.Queue(); len(finished) < len(names); {
			for id, blocker, ok := q.Next(); ok; id, blocker, ok = q.Next() {
				var want record.LoopID
				if i := slices.IndexFunc(g.Below(id), func(id record.LoopID) bool {
					return slices.Contains(failing, id)
				}); i >= 0 {
					want = g.Below(id)[i]
				}
				if running = append(running, id); blocker != want {
					t.Fatalf("%s is blocked by %q, want %q", id, blocker, want)
				}
			}
			for _, id := range names {
				due := !slices.ContainsFunc(g.Needs(id), func(need record.LoopID) bool {
					return !slices.Contains(finished, need)
				})
				if due != slices.Contains(slices.Concat(running, finished), id) {
					t.Fatalf("%s: due is %v with %v running and %v finished", id, due, running, finished)
				}
			}
			i := rapid.IntRange(0, len(running)-1).Draw(t, "ends")
			q.Finish(running[i], !slices.Contains(failing, running[i]))
			finished, running = append(finished, running[i]), slices.Delete(running, i, i+1)
		}
	})
}

func TestTheLongestChainGoesFirst(t *testing.T) {
	g, err := New([]Loop{{ID: "a"}, {ID: "b"}, {ID: "c", Needs: ids("b")}})
	if err != nil {
		t.Fatal(err)
	}
	if id, _, _ := g.Queue().Next(); id != "b" {
		t.Errorf("%s went first, want b", id)
	}
}
