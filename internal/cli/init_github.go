package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/git-pdca/gh-pdca/internal/buildinfo"
	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/forge/github"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/handler/setup"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/render"
)

// githubSetUp is the share of `init` that concerns GitHub.
type githubSetUp struct {
	*initRun
	app *app
	// action and protect are the flags.
	action  string
	protect bool
	// url is origin's, and hosted its repository on GitHub, or the zero value.
	url    string
	hosted forge.Repo
}

func initGitHub(a *app, cmd *cobra.Command) func(context.Context, *initRun) error {
	g := &githubSetUp{app: a}
	cmd.Flags().StringVar(&g.action, "action", "",
		"write or update the GitHub workflows, which use the Action at `owner/repo@ref` (default: this release)")
	cmd.Flags().BoolVar(&g.protect, "protect", false,
		"push the set-up, and make "+forge.LoopContext+" a required check on GitHub")
	return func(ctx context.Context, run *initRun) (err error) {
		g.initRun = run
		if g.url, err = run.Repo.RemoteURL(ctx, gitstate.OriginName); err != nil {
			return err
		}
		g.hosted, _ = github.Connector{}.Locate(g.url) // Its only error says that origin is elsewhere.
		run.after = append(run.after, g.finish)
		return g.addWorkflows(ctx)
	}
}

// chooseAction returns the Action that the flag names, or else this release. A build from source knows of none.
func chooseAction(flag string) (setup.Action, error) {
	if flag != "" {
		return setup.ParseAction(flag)
	}
	if buildinfo.Repository == "" || buildinfo.Version == "" {
		return setup.Action{}, nil
	}
	return setup.Action{
		Repo:   buildinfo.Repository,
		Ref:    buildinfo.Version,
		Commit: record.ObjectID(buildinfo.Commit),
	}, nil
}

func (g *githubSetUp) onGitHub() bool { return g.hosted != forge.Repo{} }

func (g *githubSetUp) addWorkflows(ctx context.Context) error {
	existing, err := g.Read(render.FileVerdictWorkflow)
	if err != nil {
		return err
	}
	if g.action == "" && (existing != nil || !g.onGitHub()) {
		return nil
	}
	action, err := chooseAction(g.action)
	if err != nil {
		return err
	}
	if action == (setup.Action{}) {
		g.say(warn("!"), plain(" No workflows yet. Name the repository that you built this from: "),
			command("git pdca init --action OWNER/REPO@REF"))
		return nil
	}
	if g.onGitHub() {
		action = g.Pin(ctx, action, g.url, g.hosted)
	}
	kept, err := g.AddWorkflows(ctx, action, github.IsEnterpriseServer(g.url))
	if err != nil {
		return err
	}
	g.say(good("✓"), plain(" Workflows and a pull request template: "), dim(action.String()))
	if action.Commit == "" {
		g.say(
			warn("!"),
			plain(" The Action is not pinned, since origin's server did not name the commit of "+action.Ref),
		)
	}
	for _, file := range slices.Sorted(maps.Keys(kept)) {
		if len(kept[file]) > 0 {
			g.say(warn("!"), plain(" "+file+" keeps your own "+phrase.List(kept[file])+
				". To compare, move the file away and run this again."))
		}
	}
	return nil
}

// finish gets the commit to GitHub where that takes more than a push, or was asked for, and makes the ruleset.
func (g *githubSetUp) finish(ctx context.Context) error {
	hasNews := g.committed || g.action != ""
	if !g.protect && (!g.onGitHub() || !hasNews) {
		return nil
	}
	host, err := github.Connector{}.Connect(g.url)
	if err == nil {
		err = g.deliver(ctx, host)
	}
	if err == nil || g.protect {
		return err
	}
	// The commit is all that was asked for, and it is made.
	if !errors.Is(err, forge.ErrNoToken) {
		g.say(warn("!"), plain(" "+sentence(err.Error())))
	}
	return nil
}

func (g *githubSetUp) deliver(ctx context.Context, host forge.Forge) error {
	target, err := g.Repo.DefaultBranch()
	if err != nil {
		return err
	}
	rules, err := host.PushRules(ctx, target.Name)
	// Without rules the status still informs, so --protect goes on to push the workflows.
	if err != nil && (!g.protect || !errors.Is(err, forge.ErrPlan)) {
		return err
	}
	protected := len(rules) > 0
	if !protected && !g.protect {
		return nil
	}
	d, err := g.Deliver(ctx, host, target.Name)
	if err != nil {
		return err
	}
	switch {
	case !d.Owed:
	case !protected && d.OnTarget():
		if err := d.Push(ctx); err != nil {
			return err
		}
		g.say(good("✓"), plain(" Pushed to origin/"+target.Name))
	case g.protect, d.OnOwnBranch(), d.OnTarget() && (g.action != "" || d.Enforced):
		return g.openPull(ctx, host, d)
	default:
		// A first policy works from the local branch, so that one can try it out before proposing it.
		g.say(warn("!"), plain(" origin/"+target.Name+" is protected. To propose this in a pull request: "),
			command("git pdca init --protect"))
	}
	if !g.protect {
		return nil
	}
	return g.makeRuleset(ctx)
}

func (g *githubSetUp) openPull(ctx context.Context, host forge.Forge, d *setup.Delivery) error {
	pull, err := d.OpenPull(ctx)
	if err != nil {
		return err
	}
	g.say(good("✓"), plain(" The set-up is on the branch "+pull.Head.Branch+", in a pull request: "), dim(pull.URL))
	p, err := g.app.project(ctx)
	if err != nil {
		return err
	}
	required, posted, err := setup.Requirement(ctx, p, host)
	if err != nil {
		return err
	}
	if required && !posted {
		g.say(
			warn("!"),
			plain(" Nothing posts "+forge.LoopContext+" until it is merged, so an admin must bypass that check."),
		)
	}
	g.say(warn("!"), plain(" Merge that pull request before you go on."))
	g.next = "git switch " + phrase.ShellWord(d.Target.Name) + " && git pull"
	switch {
	case !g.protect:
		return nil
	case required || posted:
		return g.makeRuleset(ctx)
	}
	// A ruleset now would stop every merge, this one too.
	g.next = "git pdca init --protect"
	return &fault.Error{Kind: fault.Waiting, Err: fmt.Errorf("the ruleset waits for pull request %d", pull.Number)}
}

func (g *githubSetUp) makeRuleset(ctx context.Context) error {
	p, err := g.app.project(ctx)
	if err != nil {
		return err
	}
	made, err := setup.Protect(ctx, p)
	if made {
		g.say(good("✓"), plain(" A new ruleset requires "+forge.LoopContext+" on "+p.Default.Name))
	} else if err == nil {
		g.say(good("✓"), plain(" A ruleset already requires "+forge.LoopContext))
	}
	return err
}
