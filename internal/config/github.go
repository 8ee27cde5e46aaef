package config

import (
	"slices"
	"strings"
)

// GitHub is the [github] table: whose word on GitHub is a decision.
type GitHub struct {
	Approvers  []string `toml:"approvers" doc:"Logins that may decide on GitHub. By default, everyone with write permission."`
	SelfAccept bool     `toml:"self_accept" doc:"Let a pull request's author accept it and clear its findings."`
}

func defaultGitHub() GitHub { return GitHub{SelfAccept: true} }

// Lists reports whether login is one of the Approvers.
func (g *GitHub) Lists(login string) bool {
	return slices.ContainsFunc(g.Approvers, func(a string) bool { return strings.EqualFold(strings.TrimPrefix(a, "@"), login) })
}

func (g *GitHub) validate(v *validator) {
	for _, a := range g.Approvers {
		if login := strings.TrimPrefix(a, "@"); login == "" || strings.ContainsAny(login, "/@[, \t") {
			v.at("approvers").errorf("has %q, which is not one person's login; teams and apps cannot be listed", a)
		}
	}
}
