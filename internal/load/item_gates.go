package load

import (
	"maps"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// readItemGates lists what verification must show: that the loops fit together,
// the policy's gates on them, the item's Acceptance command, and a row for each
// other repository. A settled item keeps the gates that it recorded.
func readItemGates(l *Loop, s *verdict.Snapshot) {
	add := func(g config.Gate) {
		digest := g.Definition()
		if g.ID != verdict.GateTogether {
			g.Needs = append(g.Needs, verdict.GateTogether)
		}
		s.Gates = append(s.Gates, verdict.Gate{Gate: g, Digest: digest})
	}
	add(config.NewGate(verdict.GateTogether, "merge the PR loops into one tree"))
	if s.Item.Settled {
		s.Config = config.Default()
		s.Config.Project = l.Project.Config.Project
		for _, row := range s.Bundle.Gates.Rows {
			if row.ID != verdict.GateTogether {
				s.Gates = append(s.Gates, verdict.RecordedGate(row))
			}
		}
		return
	}
	for _, g := range WholeTreeGates(l.Project.Config.Gates.Checks) {
		add(g)
	}
	if s.Brief != nil && s.Brief.Acceptance != "" {
		add(config.NewGate(record.AcceptanceGate, s.Brief.Acceptance))
	}
	for _, repo := range OtherRepos(s.Item) {
		what := strings.TrimSuffix("the gates of "+repo+" in "+CheckoutOf(l.Project, repo), " in ")
		add(config.NewGate(RepoGate(repo), what))
	}
}

// WholeTreeGates leaves out the built-in gates, which judge one change against its base.
func WholeTreeGates(checks []config.Gate) []config.Gate {
	checks = slices.DeleteFunc(slices.Clone(checks), func(g config.Gate) bool { return g.Builtin != "" })
	ids := config.GateIDs(checks)
	leftOut := func(id record.GateID) bool { return !slices.Contains(ids, id) }
	for i := range checks {
		checks[i].Needs = slices.DeleteFunc(slices.Clone(checks[i].Needs), leftOut)
	}
	return checks
}

// OtherRepos lists the other repositories that hold part of the item's code.
func OtherRepos(item *verdict.Item) []string {
	var repos []string
	for _, inner := range item.Loops {
		if repo := inner.ID.OtherRepo(); repo != "" && !inner.Dropped() && !slices.Contains(repos, repo) {
			repos = append(repos, repo)
		}
	}
	return repos
}

// RepoGate names the gate that stands for all the gates of another repository.
func RepoGate(repo string) record.GateID { return record.GateID(strings.Replace(repo, "/", "__", 1)) }

// CheckoutOf returns where the policy says that a repository is checked out, or "".
func CheckoutOf(p *Project, repo string) string {
	for _, name := range slices.Sorted(maps.Keys(p.Config.Items.Checkouts)) {
		if strings.EqualFold(name, repo) {
			return p.Config.Items.Checkouts[name]
		}
	}
	return ""
}
