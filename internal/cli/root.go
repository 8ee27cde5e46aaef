package cli

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/git-pdca/gh-pdca/internal/load"
)

// The groups of commands, in the order that help shows them.
const (
	groupCore  = "core"
	groupLoop  = "loop"
	groupMany  = "many"
	groupLearn = "learn"
	groupTools = "tools"
	groupSetup = "setup"
)

// commands lists the top-level commands, in the order that help shows them within their groups.
func (a *app) commands() []*cobra.Command {
	return []*cobra.Command{
		// The core, in the order of a change's life.
		initCommand(a),
		startCommand(a),
		nextCommand(a),
		signoffCommand(a),
		checkCommand(a),
		statusCommand(a),

		// The rest, by name.
		actCommand(a),
		auditCommand(a),
		clearCommand(a),
		completeCommand(a),
		completionCommand(a),
		demoCommand(a),
		diffCommand(a),
		doctorCommand(a),
		flowCommand(a),
		gatesCommand(a),
		graphCommand(a),
		handoffCommand(a),
		hooksCommand(a),
		importCommand(a),
		landCommand(a),
		logCommand(a),
		mcpCommand(a),
		planCommand(a),
		publishCommand(a),
		queueCommand(a),
		reportCommand(a),
		revalidateCommand(a),
		revertCommand(a),
		runCommand(a),
		serveCommand(a),
		showCommand(a),
		signersCommand(a),
		sizeCommand(a),
		splitCommand(a),
		syncCommand(a),
		triageCommand(a),
		versionCommand(a),
		wavesCommand(a),
	}
}

// Root returns the command tree, for generating its reference.
func Root() *cobra.Command {
	return (&app{stdout: io.Discard, stderr: io.Discard, program: load.Program}).root()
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
	root.AddGroup(&cobra.Group{ID: groupCore, Title: "Most changes need only:"},
		&cobra.Group{ID: groupLoop, Title: "One loop:"}, &cobra.Group{ID: groupMany, Title: "Many loops:"},
		&cobra.Group{ID: groupLearn, Title: "History:"}, &cobra.Group{ID: groupTools, Title: "For tools:"},
		&cobra.Group{ID: groupSetup, Title: "Set-up:"})
	root.SetHelpCommandGroupID(groupSetup)
	root.SetCompletionCommandGroupID(groupSetup)
	cobra.EnableCommandSorting = false
	root.AddCommand(a.commands()...)
	useShortHelp(root)
	spellHelp(root, a.program)
	return root
}

// AnnotationOnlyGroups marks a command that does nothing but list those below it.
const AnnotationOnlyGroups = "only-groups"

// parent returns a command that only groups others. Unlike cobra's own, it
// refuses a subcommand that it does not know.
func parent(cmd *cobra.Command, children ...*cobra.Command) *cobra.Command {
	cmd.Args = cobra.NoArgs
	cmd.Annotations = map[string]string{AnnotationOnlyGroups: ""}
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	cmd.AddCommand(children...)
	return cmd
}
