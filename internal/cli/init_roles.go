package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/git-pdca/gh-pdca/internal/agent"
	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/roles"
	"github.com/git-pdca/gh-pdca/internal/suggest"
)

// bindPart adds the flag that binds a role.
func bindPart(role record.Role) initPart {
	return func(_ *app, cmd *cobra.Command) func(context.Context, *initRun) error {
		runners := append(agent.Names(), string(record.Manual))
		value := cmd.Flags().
			String(string(role), "", "bind the "+string(role)+" to `runner`[:MODEL]: "+strings.Join(runners, ", "))
		_ = cmd.RegisterFlagCompletionFunc(
			string(role),
			cobra.FixedCompletions(runners, cobra.ShellCompDirectiveNoFileComp),
		) // The flag exists.
		return func(_ context.Context, run *initRun) error {
			if *value == "" {
				return nil
			}
			runner, model, _ := strings.Cut(*value, ":")
			if !slices.Contains(runners, runner) {
				return fault.Usagef("--%s cannot be %q%s", role, runner, suggest.Hint(runner, runners))
			}
			text, err := config.Bind(run.Files[record.FileConfig], role, record.Runner(runner), model)
			run.Files[record.FileConfig] = text
			run.say(good("✓"), plain(" The "+string(role)+" is "+*value))
			return err
		}
	}
}

func skillPart(_ *app, cmd *cobra.Command) func(context.Context, *initRun) error {
	wanted := cmd.Flags().Bool("agents", false, "write a skill that teaches "+agent.Titles()+" to work in a loop")
	return func(_ context.Context, run *initRun) error {
		if !*wanted {
			return nil
		}
		for _, file := range agent.SkillFiles() {
			added, err := run.Add(file, roles.Skill)
			if err != nil {
				return err
			}
			did := " Kept "
			if added {
				did = " Skill "
			}
			run.say(good("✓"), plain(did+file))
		}
		return nil
	}
}
