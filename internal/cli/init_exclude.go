package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/git-pdca/gh-pdca/internal/exclude"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// excludePart keeps the records out of the way of git and of the project's other tools.
func excludePart(*app, *cobra.Command) func(context.Context, *initRun) error {
	return func(ctx context.Context, run *initRun) error {
		if err := avoidSite(run); err != nil {
			return err
		}
		root, err := run.Root()
		if err != nil {
			return err
		}
		changes, err := run.Exclude(ctx, root)
		if err != nil {
			return err
		}
		for _, c := range changes {
			if c.ByHand != "" {
				run.say(warn("!"), plain(" To keep records out of "+c.Tool+", "+c.ByHand))
			} else {
				run.say(good("✓"), plain(" Records stay out of "+outOf(c)+": "), dim(c.File))
			}
		}
		run.after = append(run.after, func(ctx context.Context) error {
			isNew, err := run.ShortenDiffs(ctx, root)
			if isNew && err == nil {
				run.say(good("✓"), plain(" In this clone, git diff has one line for them: "),
					dim(".git/info/attributes, and diff."+exclude.DiffDriver+" in .git/config"))
			}
			return err
		})
		return nil
	}
}

func outOf(c exclude.Change) string {
	if c.Tool == "git" {
		return "diffs, archives and git's filters"
	}
	return c.Tool
}

// avoidSite moves the records of a repository that is being set up for the first time out of its site.
func avoidSite(run *initRun) error {
	if !run.newConfig {
		return nil
	}
	generator, err := run.AvoidSite()
	if generator != "" {
		run.say(good("✓"), plain(" Records go in "+exclude.RootOffSite+", which "+generator+" does not publish: "),
			dim(record.FileConfig))
	}
	return err
}
