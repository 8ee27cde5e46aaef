package detect

import (
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// evidenceFor returns the built-in gates that ask whether a test gate's tests still test. They hold no loop
// by their results, and they use the test gate's run on the head. Among several, each watches its own directories.
func evidenceFor(test Offer, amongSeveral bool) []config.Gate {
	var inputs config.Globs
	atRoot := slices.ContainsFunc(test.Projects, func(p Project) bool { return p.Dir == "." })
	if amongSeveral && !atRoot {
		for _, p := range test.Projects {
			inputs = append(inputs, literal(p.Dir)+"/**")
		}
	}
	var gates []config.Gate
	for _, builtin := range []config.Builtin{config.BaseTests, config.RedGreen} {
		// The last "test" is the gate's kind, as in web-test-2.
		id := string(test.Gate.ID)
		kind := strings.LastIndex(id, "test")
		gates = append(gates, config.Gate{
			ID:      record.GateID(id[:kind] + string(builtin) + id[kind+len("test"):]),
			Builtin: builtin, Needs: []record.GateID{test.Gate.ID}, Gating: new(false), Inputs: slices.Compact(inputs),
		})
	}
	return gates
}
