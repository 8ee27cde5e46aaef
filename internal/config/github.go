package config

import (
	"slices"
	"strings"
)

// GitHub is the [github] table: who may decide on GitHub, and which repositories are told of our loops.
type GitHub struct {
	Approvers  []string `toml:"approvers" doc:"Logins that may decide on GitHub. By default, everyone with write permission."`
	SelfAccept bool     `toml:"self_accept" doc:"Let a pull request's author accept it and clear its findings."`
	ReportsTo  []string `toml:"reports_to" doc:"Repositories, as owner/repo, whose ledgers are told of the loops here that name one of their tickets."`
}

func defaultGitHub() GitHub { return GitHub{SelfAccept: true} }

// Lists reports whether login is one of the Approvers.
func (g *GitHub) Lists(login string) bool {
	return slices.ContainsFunc(
		g.Approvers,
		func(a string) bool { return strings.EqualFold(strings.TrimPrefix(a, "@"), login) },
	)
}

func (g *GitHub) validate(v *validator) {
	for _, repo := range g.ReportsTo {
		owner, name, _ := strings.Cut(repo, "/")
		if owner == "" || name == "" || strings.ContainsAny(name, "/: ") {
			v.at("reports_to").errorf("has %q; write a repository as owner/repo", repo)
		}
	}
	for _, a := range g.Approvers {
		if !isLogin(a) {
			v.at("approvers").errorf("has %q, which is not one person's login; teams and apps cannot be listed", a)
		}
	}
}
