package load

import "github.com/git-pdca/gh-pdca/internal/gitstate"

// On returns the project as it is with another head, base and policy.
func (p *Project) On(head, base, policy gitstate.Branch) (*Project, error) {
	return OpenOn(p.Repo, Options{Program: p.Program, Progress: p.Progress, Connector: p.Connector}, head, base, policy)
}

// OpenOn is Open with a given head, base and policy.
func OpenOn(repo *gitstate.Repo, opts Options, head, base, policy gitstate.Branch) (*Project, error) {
	opts.Head, opts.Default, opts.Base = &head, &policy, ""
	p, err := Open(repo, opts)
	if err != nil {
		return nil, err
	}
	p.Base = base
	return p, nil
}

// Reopen returns the project as it stands now that its branches may have moved.
func (p *Project) Reopen() (*Project, error) {
	opts := Options{Base: p.Base.Label(), Program: p.Program, Progress: p.Progress, Connector: p.Connector}
	now, err := Open(p.Repo, opts)
	if err != nil {
		return nil, err
	}
	now.choice = p.choice
	return now, nil
}

// Fork returns a project at the same commits, whose Config the caller may replace.
// It judges every loop against its Base, whatever the brief names.
func (p *Project) Fork() *Project {
	return &Project{
		Repo:      p.Repo,
		Head:      p.Head,
		Default:   p.Default,
		Base:      p.Base,
		choice:    baseGiven,
		Policy:    p.Policy,
		Documents: p.Documents,
		Program:   p.Program,
		Progress:  p.Progress,
		Connector: p.Connector,
	}
}

// WithEvents returns a Fork whose news of gates and roles passes through edit.
func (p *Project) WithEvents(edit func(*Event)) *Project {
	fork := p.Fork()
	fork.Progress = func(e Event) {
		if e.Task != "" {
			edit(&e)
		}
		p.Tell(e)
	}
	return fork
}
