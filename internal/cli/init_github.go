package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/git-pdca/gh-pdca/internal/buildinfo"
	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/forge/github"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/handler/setup"
	"github.com/git-pdca/gh-pdca/internal/render"
)

func initGitHub(a *app, cmd *cobra.Command) func(context.Context, *initRun) error {
	action := cmd.Flags().String("action", "",
		"write the GitHub workflows, which use the Action at `owner/repo@ref` (default: this release)")
	protect := cmd.Flags().Bool("protect", false, "make "+forge.LoopContext+" a required check on GitHub")
	return func(ctx context.Context, run *initRun) error {
		if *protect {
			run.after = append(run.after, func(ctx context.Context) error { return protectDefaultBranch(ctx, a, run) })
		}
		if *action == "" {
			url, err := run.Repo.RemoteURL(ctx, gitstate.OriginName)
			if err != nil {
				return err
			}
			existing, err := run.Read(render.FileVerdictWorkflow)
			if err != nil {
				return err
			}
			if existing != nil || !isOnGitHub(url) {
				return nil
			}
			// Only a release knows where it came from.
			if buildinfo.Repository == "" || buildinfo.Version == "" {
				run.say(
					warn("!"),
					plain(" No workflows yet. Name the repository that you built this from: "),
					command("git pdca init --action OWNER/REPO@REF"),
				)
				return nil
			}
			*action = buildinfo.Repository + "@" + buildinfo.Version
		}
		run.say(good("✓"), plain(" Workflows and a pull request template: "), dim(*action))
		return run.AddWorkflows(*action)
	}
}

func isOnGitHub(url string) bool {
	_, err := github.Connector{}.Locate(url)
	return err == nil
}

func protectDefaultBranch(ctx context.Context, a *app, run *initRun) error {
	p, err := a.project(ctx)
	if err != nil {
		return err
	}
	made, err := setup.Protect(ctx, p)
	if made {
		run.say(good("✓"), plain(" A new ruleset requires "+forge.LoopContext+" on "+p.Default.Name))
	} else if err == nil {
		run.say(good("✓"), plain(" A ruleset already requires "+forge.LoopContext))
	}
	return err
}
