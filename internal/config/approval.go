package config

import (
	"maps"
	"slices"
	"strings"
)

// maxAccepts bounds a count of people.
const maxAccepts = 100

// Approval is the [approval] table: who must accept a PR loop. It names a
// person by their name in .pdca/signers, or as "@login".
type Approval struct {
	Count      int               `toml:"count" doc:"How many different people must accept, by signature or on GitHub."`
	SelfAccept bool              `toml:"self_accept" doc:"Let a change's authors accept it, clear its findings and waive its gates."`
	Logins     map[string]string `toml:"logins" doc:"Each signer's GitHub login, by the signer's name, so that one person counts once."`
	Rules      []ApprovalRule    `toml:"rules"`
}

// ApprovalRule is one of [[approval.rules]]. Every rule that matches must be met.
type ApprovalRule struct {
	Paths        Globs    `toml:"paths" doc:"The rule matches a change that touches one of these paths."`
	BuiltByAgent bool     `toml:"built_by_agent" doc:"The rule matches a change that a runner built. With paths, both must hold."`
	Count        *int     `toml:"count" doc:"How many different people must accept." default:"1"`
	From         []string `toml:"from" doc:"Signers' names and @logins whose accepts meet the rule. By default, anyone's."`
}

func defaultApproval() Approval { return Approval{Count: 1, SelfAccept: true} }

// People is how many must accept.
func (r ApprovalRule) People() int {
	if r.Count == nil {
		return 1
	}
	return *r.Count
}

// person returns the one spelling of all of a person's names: their "@login" if it is known.
func (a Approval) person(name string) string {
	for signer, login := range a.Logins {
		if strings.EqualFold(signer, name) {
			return asLogin(login)
		}
	}
	return strings.ToLower(name)
}

func asLogin(login string) string { return "@" + strings.ToLower(strings.TrimPrefix(login, "@")) }

// SamePerson reports whether two names are known to be one person's.
func (a Approval) SamePerson(x, y string) bool { return a.person(x) == a.person(y) }

// IsAmong reports whether one of names is the same person as name.
func (a Approval) IsAmong(name string, names []string) bool {
	return slices.ContainsFunc(names, func(other string) bool { return a.SamePerson(name, other) })
}

// Ties reports whether Logins has a name, on either side.
func (a Approval) Ties(name string) bool { return a.IsAmong(name, slices.Collect(maps.Keys(a.Logins))) }

func (a Approval) validate(v *validator) {
	v.between("count", a.Count, 1, maxAccepts)
	signers := slices.Sorted(maps.Keys(a.Logins))
	for i, signer := range signers {
		if !isLogin(a.Logins[signer]) {
			v.at("logins", signer).errorf("is %q, which is not one person's login", a.Logins[signer])
		}
		if slices.ContainsFunc(signers[:i], func(other string) bool { return strings.EqualFold(other, signer) }) {
			v.at("logins", signer).errorf("is there twice, in another letter case")
		}
	}
	for i, rule := range a.Rules {
		a.validateRule(v.at("rules").index(i), rule)
	}
}

func (a Approval) validateRule(v *validator, rule ApprovalRule) {
	if len(rule.Paths) == 0 && !rule.BuiltByAgent {
		v.errorf(`has a rule that matches nothing; give it paths, such as ["**"], or built_by_agent = true`)
	}
	v.globs("paths", rule.Paths)
	v.between("count", rule.People(), 1, maxAccepts)
	people := map[string]bool{}
	for _, name := range rule.From {
		if name == "" || strings.ContainsAny(name, " \t") || strings.HasPrefix(name, "@") && !isLogin(name) {
			v.at("from").errorf("has %q, which is neither a signer's name nor one person's @login", name)
		}
		people[a.person(name)] = true
	}
	if rule.From != nil && len(people) < rule.People() {
		v.at("from").errorf("names fewer people than the %d who must accept", rule.People())
	}
}

// isLogin reports whether a name, with or without its "@", can be a person's on GitHub: not a team's or an app's.
func isLogin(name string) bool {
	login := strings.TrimPrefix(name, "@")
	return login != "" && !strings.ContainsAny(login, "/@[, \t")
}
