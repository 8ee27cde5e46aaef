package config

import (
	"fmt"
	"slices"
	"strings"
)

// Unmet describes each requirement that these signers, and the logins that a rule names, are too few for.
// The count allows for an author who is one of the signers.
func (a Approval) Unmet(signers []string) []string {
	var unmet []string
	people := a.people(signers)
	needed, who := a.Count, fmt.Sprintf("%d people", a.Count)
	if a.Count == 1 {
		who = "1 person"
	}
	if !a.SelfAccept {
		needed, who = needed+1, who+" other than an author"
	}
	if people < needed {
		unmet = append(unmet, "approval.count, which needs "+who)
	}
	for i, rule := range a.Rules {
		have, among := people, "them"
		if len(rule.From) > 0 {
			gone := func(name string) bool { return !strings.HasPrefix(name, "@") && !a.IsAmong(name, signers) }
			have, among = a.people(slices.DeleteFunc(slices.Clone(rule.From), gone)), strings.Join(rule.From, ", ")
		}
		if have < rule.People() {
			unmet = append(unmet, fmt.Sprintf("approval rule %d, which needs %d of %s", i+1, rule.People(), among))
		}
	}
	return unmet
}

// people counts the different people among some names.
func (a Approval) people(names []string) int {
	seen := map[string]bool{}
	for _, name := range names {
		seen[a.person(name)] = true
	}
	return len(seen)
}
