package record

import (
	"strconv"
	"testing"
)

func TestAGateFindingKeepsItsIDWhenItMoves(t *testing.T) {
	id := func(line int, identity string) FindingID {
		at := Location{Path: "a.go", Line: line}
		return NewGateFinding(Human, "at "+strconv.Itoa(line), at, identity).Raise("lint").ID
	}
	if id(3, "x") != id(9, "x") || id(3, "x") == id(3, "y") {
		t.Error("the id must follow the identity alone")
	}
}

func TestFitFindings(t *testing.T) {
	fit := func(last string) []GateFinding {
		all := []GateFinding{NewGateFinding(Standing, "", Location{}, last)}
		for range 2 * MaxGateFindings {
			all = append(all, NewGateFinding(Human, "twin", Location{}, "twin"))
		}
		return FitFindings(all)
	}
	got := fit("a")
	keys := map[string]bool{}
	for _, f := range got {
		keys[f.Key] = true
	}
	rest := got[len(got)-1]
	if len(keys) != MaxGateFindings || rest.Kind != Human {
		t.Errorf("got %d keys, and %+v for the rest", len(keys), rest)
	}
	if rest.Key == fit("b")[MaxGateFindings-1].Key {
		t.Error("a clearance of the rest would cover a finding that it never saw")
	}
}

func TestLocationIn(t *testing.T) {
	for evidence, want := range map[string]string{
		"a.go:12": "a.go:12", "`a/b.go:3-9`, and more": "a/b.go:3", "a.go": "", "see: this": "", ":4": "",
	} {
		if got := LocationIn(evidence).Where(); got != want {
			t.Errorf("%q: got %q, want %q", evidence, got, want)
		}
	}
}
