package cli

import (
	"context"
	"slices"

	"charm.land/huh/v2"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/detect"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// proposeGates gathers the user's pdca.toml, or else a new one for the projects that are found.
func proposeGates(ctx context.Context, a *app, run *initRun) error {
	existing, err := run.Read(record.FileConfig)
	if err != nil {
		return err
	}
	if existing != nil {
		run.Files[record.FileConfig] = existing
		run.say(good("✓"), plain(" Kept "+record.FileConfig))
		return nil
	}
	run.newConfig = true
	projects, err := run.Detect(ctx)
	if err != nil {
		return err
	}
	offers := detect.Offers(projects)
	if !run.yes && len(offers) > 0 {
		offers, err = chooseGates(a, offers)
		if err != nil {
			return err
		}
	}
	ignored, err := run.Repo.IgnoredPaths(ctx)
	if err != nil {
		return err
	}
	proposal := detect.Propose(projects, offers, ignored)
	run.sayProposal(proposal)
	run.Files[record.FileConfig], err = config.Starter(
		slices.Concat(proposal.Gates, proposal.Evidence),
		proposal.Worktree,
	)
	if err != nil {
		return err
	}
	return proposeCommits(ctx, run)
}

func chooseGates(a *app, offers []detect.Offer) ([]detect.Offer, error) {
	var (
		options []huh.Option[record.GateID]
		chosen  []record.GateID
	)
	for _, offer := range offers {
		options = append(options, huh.NewOption(offer.Gate.Cmd, offer.Gate.ID).Selected(true))
	}
	question := huh.NewMultiSelect[record.GateID]().Title("Which commands must pass for every change?").
		Options(options...).Height(len(options) + 1).Value(&chosen)
	if err := a.prompt().ask(question); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(offers, func(o detect.Offer) bool { return !slices.Contains(chosen, o.Gate.ID) }), nil
}

func (r *initRun) sayProposal(p detect.Proposal) {
	for _, g := range p.Gates {
		r.say(good("✓"), plain(" Gate "+string(g.ID)+": "), dim(g.Cmd))
	}
	if len(p.Evidence) > 0 {
		r.say(
			good("✓"),
			plain(" Evidence for changes that touch tests: "),
			dim(phrase.List(config.GateIDs(p.Evidence))),
		)
	}
	if p.Worktree.Setup != "" {
		r.say(good("✓"), plain(" Setup: "), dim(p.Worktree.Setup))
	}
	if len(p.Worktree.Copy) > 0 {
		r.say(good("✓"), plain(" Gates get a copy of your "+phrase.List(p.Worktree.Copy)))
	}
	r.untested = detect.Manifests(p.Untested)
	switch {
	case len(r.untested) > 0:
		r.say(
			warn("!"),
			plain(" No gate tests "+phrase.List(r.untested)+"; add your test command to "+record.FileConfig),
		)
	case len(p.Gates) == 0:
		r.say(warn("!"), plain(" No gates yet; add your test command to "+record.FileConfig))
	}
}
