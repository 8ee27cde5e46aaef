package record

import (
	"slices"
	"strings"
)

// Assistant names an agent that worked on a change, as "AGENT:MODEL" or "AGENT".
type Assistant string

// Assistants merges lists of them in byte order. A bare name gives way to the same one with a model.
func Assistants(lists ...[]Assistant) []Assistant {
	all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...))))
	var kept []Assistant
	for _, name := range all {
		saysMore := func(other Assistant) bool { return strings.HasPrefix(string(other), string(name)+":") }
		if name != "" && !slices.ContainsFunc(all, saysMore) {
			kept = append(kept, name)
		}
	}
	return kept
}

// Assistants lists the agents that the records name for any attempt.
func (b *Bundle) Assistants() []Assistant {
	var all []Assistant
	if b.Attempt != nil {
		all = append(all, b.Attempt.AssistedBy...)
	}
	for _, c := range b.Iterations {
		all = append(all, c.AssistedBy...)
	}
	return Assistants(all)
}
