package load

import (
	"github.com/git-pdca/gh-pdca/internal/agent"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// Assistants lists the agents that an open loop's own commits name, in a trailer or as their author.
func (l *Loop) Assistants() ([]record.Assistant, error) {
	commits, err := l.Repo.Commits(l.Commits)
	if err != nil {
		return nil, err
	}
	var found []record.Assistant
	for _, c := range commits {
		found = append(found, agent.OfCommit(c.Author, c.Message)...)
	}
	return record.Assistants(found), nil
}

// Agents lists the agents that are known to have worked on the change, the builder's runner among them.
func (v *View) Agents() []record.Assistant {
	s := v.Snapshot
	all := record.Assistants(s.Bundle.Assistants(), s.Assistants)
	if a := s.Bundle.Attempt; a != nil && a.Runner.Unattended() && s.Subject != verdict.WorkItem {
		all = append(all, agent.Credit(string(a.Runner), a.Model))
	}
	return record.Assistants(all)
}
