package cli

import (
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/git-pdca/gh-pdca/internal/driver"
)

// The groups of commands, in the order that help shows them.
const (
	groupCore  = "core"
	groupLoop  = "loop"
	groupMany  = "many"
	groupLearn = "learn"
	groupSetup = "setup"
)

// commands holds a constructor for each top-level command. A command's file
// adds its own.
var commands []func(*app) *cobra.Command

func register(constructors ...func(*app) *cobra.Command) {
	commands = append(commands, constructors...)
}

func init() { cobra.EnableCommandSorting = false }

// Root returns the command tree, for generating its reference.
func Root() *cobra.Command {
	return (&app{stdout: io.Discard, stderr: io.Discard, program: driver.Program}).root()
}

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "git-pdca",
		Short: "Take each change through Plan, Do, Check and Act",
		Long: `Take each change through Plan, Do, Check and Act.

What was asked, which checks ran and who accepted it are committed beside the
change, and check passes only for exactly the content that a person accepted.
New here? Run: ` + a.program + ` demo

Exit codes: 0 ok, 1 held, 2 usage or config, 3 infrastructure failed, 8 waiting.`,
		Annotations:   map[string]string{cobra.CommandDisplayNameAnnotation: a.program},
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print one JSON object")
	root.PersistentFlags().StringVar(&a.jq, "jq", "", "filter the JSON with a jq `expression`")
	root.AddGroup(
		&cobra.Group{ID: groupCore, Title: "Most changes need only:"},
		&cobra.Group{ID: groupLoop, Title: "One loop:"},
		&cobra.Group{ID: groupMany, Title: "Features and plans:"},
		&cobra.Group{ID: groupLearn, Title: "History and learning:"},
		&cobra.Group{ID: groupSetup, Title: "Set-up:"},
	)
	root.SetHelpCommandGroupID(groupSetup)
	root.SetCompletionCommandGroupID(groupSetup)
	root.AddCommand(initCommand(a), startCommand(a), nextCommand(a), signoffCommand(a), checkCommand(a))
	rest := make([]*cobra.Command, len(commands))
	for i, construct := range commands {
		rest[i] = construct(a)
	}
	slices.SortFunc(rest, func(x, y *cobra.Command) int { return strings.Compare(x.Name(), y.Name()) })
	root.AddCommand(rest...)
	return root
}

// parent returns a command that only groups others. Unlike cobra's own, it
// refuses a subcommand that it does not know.
func parent(cmd *cobra.Command, children ...*cobra.Command) *cobra.Command {
	cmd.Args = cobra.NoArgs
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	cmd.AddCommand(children...)
	return cmd
}
