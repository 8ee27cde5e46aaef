package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/git-pdca/gh-pdca/internal/output"
)

// gitBashCompletion is the function that git's own completion looks for. The
// last line of an answer is cobra's directive, and no word.
const gitBashCompletion = `
_git_pdca() {
    __gitcomp_nl "$(git-pdca __completeNoDesc "${words[@]:__git_cmd_idx+1:cword-__git_cmd_idx}" 2>/dev/null | sed '$d')"
}
`

// completionCommand replaces cobra's, which completes git-pdca and not git pdca.
func completionCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "completion bash|zsh|fish|powershell",
		GroupID: groupSetup,
		Short:   "Print a shell completion script",
		Long: `Print a script that completes commands, flags, loops and gates. In bash, zsh and
fish it serves git pdca through git's own completion; in PowerShell, only git-pdca.`,
		Example: `  git pdca completion bash > ~/.local/share/bash-completion/completions/git-pdca
  git pdca completion zsh > "${fpath[1]}/_git-pdca"
  git pdca completion fish > ~/.config/fish/completions/git-pdca.fish`,
		ValidArgs: []string{"bash", "zsh", "fish", "powershell"},
		Args:      cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs),
	}
	cmd.RunE = a.run(func(_ context.Context, args []string) error {
		script, err := completionScript(cmd.Root(), args[0])
		a.reply(&completionResult{Script: script}, func(p *printer) { p.raw(script) })
		return err
	})
	return cmd
}

type completionResult struct {
	output.Result
	Script string `json:"script"`
}

func completionScript(root *cobra.Command, shell string) (string, error) {
	var script strings.Builder
	switch shell {
	case "bash":
		err := root.GenBashCompletionV2(&script, true)
		return script.String() + gitBashCompletion, err
	case "zsh":
		// Under git's completion the first word is "pdca", which is no program.
		err := root.GenZshCompletion(&script)
		return strings.Replace(script.String(), "${words[1]} __complete", "git-pdca __complete", 1), err
	case "fish":
		err := root.GenFishCompletion(&script, true)
		return script.String(), err
	}
	err := root.GenPowerShellCompletionWithDesc(&script)
	return script.String(), err
}
