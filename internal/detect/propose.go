package detect

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// mostGates is how many projects of one language get a gate each. More than that share one.
const mostGates = 8

// Offer is a gate, and the projects that it judges.
type Offer struct {
	Gate     config.Gate
	Projects []Project
}

// Offers returns the gates that suit projects, linters first. They are named lint and
// test, or go-test, web-test and so on where several projects meet.
func Offers(projects []Project) []Offer {
	return slices.Concat(
		offersOf("lint", projects, func(p Project) string { return p.Lint }),
		offersOf("test", projects, func(p Project) string { return p.Test }),
	)
}

// offersOf returns the gates of one kind. A Makefile's own target is taken over the defaults of what it drives.
func offersOf(kind string, projects []Project, commandOf func(Project) string) []Offer {
	able := slices.DeleteFunc(slices.Clone(projects), func(p Project) bool { return commandOf(p) == "" })
	able = slices.DeleteFunc(slices.Clone(able), func(p Project) bool {
		return slices.ContainsFunc(able, func(other Project) bool { return other.standsFor(p) })
	})
	groups := group(able)
	var offers []Offer
	for _, members := range groups {
		id := record.GateID(kind)
		if len(groups) > 1 {
			id = freeID(offers, members, kind)
		}
		judged := slices.DeleteFunc(slices.Clone(projects), func(p Project) bool {
			return !slices.ContainsFunc(members, func(m Project) bool { return m.is(p) || m.standsFor(p) })
		})
		offers = append(offers, Offer{config.NewGate(id, inTurn(members, commandOf)), judged})
	}
	return offers
}

func (p Project) is(other Project) bool { return p.Manifest == other.Manifest }

func (p Project) standsFor(other Project) bool {
	return other.Ecosystem != Make && slices.Contains(p.drives, other.Dir)
}

// installs reports whether p's setup is what other runs on: its own, or that of its workspace.
func (p Project) installs(other Project) bool {
	return p.is(other) || other.Setup == "" && other.Ecosystem == p.Ecosystem && within(other.Dir, p.Dir)
}

// group returns the projects of each gate.
func group(projects []Project) [][]Project {
	byLanguage := map[string][]Project{}
	for _, p := range projects {
		byLanguage[p.Ecosystem.Language()] = append(byLanguage[p.Ecosystem.Language()], p)
	}
	var groups [][]Project
	for _, p := range projects {
		alike := byLanguage[p.Ecosystem.Language()]
		switch {
		case len(alike) <= mostGates:
			groups = append(groups, []Project{p})
		case p.is(alike[0]):
			groups = append(groups, alike)
		}
	}
	return groups
}

// freeID names a gate after its directory or its language, unlike any that is taken.
func freeID(taken []Offer, projects []Project, kind string) record.GateID {
	name, language := path.Base(projects[0].Dir), projects[0].Ecosystem.Language()
	const longest = 40
	if name == "." || len(projects) > 1 || !record.IsName(name) || len(name) > longest {
		name = language
	}
	id := record.GateID(name + "-" + kind)
	for n := 2; slices.ContainsFunc(taken, func(o Offer) bool { return o.Gate.ID == id }); n++ {
		id = record.GateID(fmt.Sprintf("%s-%s-%d", name, kind, n))
	}
	return id
}

// inTurn returns one command that runs each project's in its directory, and stops at the first failure.
func inTurn(projects []Project, commandOf func(Project) string) string {
	var steps []string
	for _, p := range projects {
		step := commandOf(p)
		if p.Dir != "." {
			step = "cd " + phrase.ShellWord(notAFlag(p.Dir)) + " && " + step
		}
		if p.Dir != "." && len(projects) > 1 {
			step = "(" + step + ")"
		}
		steps = append(steps, step)
	}
	return strings.Join(steps, " && ")
}

func notAFlag(file string) string {
	if strings.HasPrefix(file, "-") {
		return "./" + file
	}
	return file
}

// Proposal is a first policy.
type Proposal struct {
	Gates []config.Gate
	// Evidence are the built-in gates that go with the test gates.
	Evidence []config.Gate
	Worktree config.Worktree
	// Untested are the projects that no gate tests.
	Untested []Project
}

// Propose returns the policy with the chosen offers. Ignored lists the ignored paths of the user's checkout.
func Propose(projects []Project, chosen []Offer, ignored []string) Proposal {
	var (
		proposal       Proposal
		judged, tested []Project
	)
	tests := offersOf("test", projects, func(p Project) string { return p.Test })
	for _, offer := range chosen {
		proposal.Gates = append(proposal.Gates, offer.Gate)
		judged = append(judged, offer.Projects...)
		if slices.ContainsFunc(tests, func(test Offer) bool { return test.Gate.ID == offer.Gate.ID }) {
			tested = append(tested, offer.Projects...)
			proposal.Evidence = append(proposal.Evidence, evidenceFor(offer, len(tests) > 1)...)
		}
	}
	var needed []Project
	for _, p := range projects {
		if slices.ContainsFunc(judged, p.installs) {
			needed = append(needed, p)
		}
		// A workspace's root is tested through its members.
		if !slices.ContainsFunc(tested, p.is) && (p.Setup == "" || !slices.ContainsFunc(tested, p.installs)) {
			proposal.Untested = append(proposal.Untested, p)
		}
	}
	proposal.Worktree = withSetup(config.Worktree{}, needed)
	for _, p := range needed {
		proposal.Worktree.Keep = append(proposal.Worktree.Keep, p.Keep...)
	}
	for _, file := range ignored {
		isBesideProject := slices.ContainsFunc(needed, func(p Project) bool { return within(p.Dir, path.Dir(file)) })
		if isBesideProject && slices.Contains([]string{".env", ".env.test", ".env.test.local"}, path.Base(file)) {
			proposal.Worktree.Copy = append(proposal.Worktree.Copy, literal(file))
		}
	}
	return proposal
}

// withSetup adds the installs of projects to a [worktree] table.
func withSetup(w config.Worktree, projects []Project) config.Worktree {
	projects = slices.DeleteFunc(slices.Clone(projects), func(p Project) bool { return p.Setup == "" })
	if len(projects) == 0 {
		return w
	}
	readsAnyFile := w.Setup != "" && len(w.Inputs) == 0
	w.Inputs = slices.Clone(w.Inputs)
	for _, p := range projects {
		readsAnyFile = readsAnyFile || len(p.Inputs) == 0
		for _, input := range p.Inputs {
			if !slices.Contains(w.Inputs, input) {
				w.Inputs = append(w.Inputs, input)
			}
		}
	}
	if readsAnyFile {
		w.Inputs = nil
	}
	install := inTurn(projects, func(p Project) string { return p.Setup })
	if w.Setup != "" {
		// The user's command may leave the root, and may need what is installed.
		install = "(" + install + ") && " + w.Setup
	}
	w.Setup = install
	return w
}
