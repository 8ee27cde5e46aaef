package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/git-pdca/gh-pdca/internal/load"
)

// useShortHelp makes the root's help fit one screen. The commands below it keep cobra's.
func useShortHelp(root *cobra.Command) {
	usual := root.HelpFunc()
	root.SetHelpFunc(func(cmd *cobra.Command, args []string) {
		if cmd.HasParent() {
			usual(cmd, args)
			return
		}
		_, _ = fmt.Fprint(cmd.OutOrStdout(), shortHelp(cmd)) // Help has no way to report a failed write.
	})
}

// spellHelp gives the program, in the help of cmd and of all below it, the name by which it was called.
func spellHelp(cmd *cobra.Command, program string) {
	// A shell completes "git pdca" and no other name, so that command's help is true as it stands.
	if program == load.Program || cmd.Name() == "completion" {
		return
	}
	for _, text := range []*string{&cmd.Short, &cmd.Long, &cmd.Example} {
		*text = strings.ReplaceAll(*text, load.Program, program)
	}
	for _, below := range cmd.Commands() {
		spellHelp(below, program)
	}
}

// shortHelp describes the commands that most changes need, and names the rest.
func shortHelp(root *cobra.Command) string {
	var core, rest strings.Builder
	for _, group := range root.Groups() {
		var names []string
		for _, cmd := range root.Commands() {
			switch {
			case cmd.GroupID != group.ID || !cmd.IsAvailableCommand():
			case group.ID == groupCore:
				fmt.Fprintf(&core, "  %-8s %s\n", cmd.Name(), cmd.Short)
			default:
				names = append(names, cmd.Name())
			}
		}
		if len(names) > 0 {
			fmt.Fprintf(&rest, "%-13s %s\n", group.Title, strings.Join(names, " "))
		}
	}
	return fmt.Sprintf("%s\n\n%s\n%s\n%s\n%s COMMAND -h explains a command. Each takes --json and --jq.\n",
		root.Long, root.Groups()[0].Title, &core, &rest, root.DisplayName())
}
