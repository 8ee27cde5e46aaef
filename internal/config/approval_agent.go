package config

import "slices"

// AsksWhoBuilt reports whether any rule depends on whether an agent built the change.
func (a Approval) AsksWhoBuilt() bool {
	return slices.ContainsFunc(a.Rules, func(rule ApprovalRule) bool { return rule.BuiltByAgent })
}
