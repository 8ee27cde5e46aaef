package cli

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/forge/github"
	"github.com/git-pdca/gh-pdca/internal/handler/hook"
	"github.com/git-pdca/gh-pdca/internal/handler/setup"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/output"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/suggest"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

type hooksResult struct {
	output.Result
	Hooks []hook.State `json:"hooks"`
}

func hooksCommand(a *app) *cobra.Command {
	return parent(
		&cobra.Command{
			Use:     "hooks",
			GroupID: groupSetup,
			Short:   "Manage the git hooks, which catch mistakes before CI does",
		},
		hooksInstallCommand(a),
		hooksUninstallCommand(a),
		hooksRunCommand(a),
	)
}

func openHookSite(ctx context.Context, a *app) (*hook.Site, error) {
	repo, err := a.openRepo(ctx)
	if err != nil {
		return nil, err
	}
	return hook.Open(ctx, repo, a.program)
}

func hooksInstallCommand(a *app) *cobra.Command {
	var server bool
	cmd := &cobra.Command{
		Use:   "install",
		Short: "Install the hooks in this clone, beside any that it has",
		Long: `Install hooks that say what a commit made stale, stop hand edits of records, keep
an incomplete loop off the default branch, and note local merges.

With --server, in a bare repository, install a pre-receive hook instead. It
refuses a push to the default branch that git pdca audit would fail.

They run beside husky, lefthook and pre-commit, and no tracked file changes.
Where another hook is in the way, this prints the lines to add to it and exits 1.`,
		Args: cobra.NoArgs,
		RunE: a.run(func(ctx context.Context, _ []string) error {
			if server {
				return installServerHook(ctx, a)
			}
			site, err := openHookSite(ctx, a)
			if err != nil {
				return err
			}
			self, err := os.Executable()
			if err != nil {
				return fmt.Errorf("find this program, for the hooks to call: %w", err)
			}
			states, err := site.Install(ctx, self)
			if err != nil {
				return err
			}
			a.reply(&hooksResult{Hooks: states}, func(p *printer) {
				for _, state := range states {
					p.hookState(state)
				}
			})
			left := slices.DeleteFunc(slices.Clone(states), func(s hook.State) bool { return s.Add == "" })
			if len(left) > 0 {
				return fault.Heldf(
					"%s not installed, because git would run another hook in place of ours; add the lines above",
					phrase.Count(len(left), "hook"),
				)
			}
			return nil
		}),
	}
	cmd.Flags().BoolVar(&server, "server", false, "install the pre-receive hook of a bare repository")
	return cmd
}

func (p *printer) hookState(s hook.State) {
	name, file := bold(string(s.Hook)), relative(s.File)
	switch s.Route {
	case hook.ByConfig:
		p.line(good("✓ "), name, dim("  in git config"))
	case hook.ByFile:
		p.line(good("✓ "), name, dim("  "+file))
	case hook.ByOtherTool:
		p.line(good("✓ "), name, dim("  called from "+file))
	default:
		place := "merge this into " + file
		isScript := !strings.HasSuffix(file, "ml") // Hook managers are set up in .yml, .yaml or .toml.
		if isScript {
			place = "put this at the top of " + file + ", below any #! line"
			if _, err := os.Lstat(s.File); err != nil {
				place = "put this in a new executable script, " + file
			}
		}
		p.line(warn("! "), name, plain("  "+place+":"))
		// Not indented, so that a here-document can be pasted.
		p.block("", command(s.Add))
		p.line()
	}
}

func hooksUninstallCommand(a *app) *cobra.Command {
	var server bool
	cmd := &cobra.Command{
		Use:   "uninstall",
		Short: "Remove all that install wrote",
		Args:  cobra.NoArgs,
		RunE: a.run(func(ctx context.Context, _ []string) error {
			uninstall := uninstallHooks
			if server {
				uninstall = uninstallServerHook
			}
			left, err := uninstall(ctx, a)
			if err != nil {
				return err
			}
			a.reply(&hooksResult{Hooks: left}, func(p *printer) {
				p.line(good("✓"), plain(" No hook that git pdca wrote is left."))
				for _, s := range left {
					p.line(
						warn("!"),
						plain(fmt.Sprintf(" %s still calls %s; "+
							"remove those lines yourself.", relative(s.File), s.Hook)),
					)
				}
			})
			return nil
		}),
	}
	cmd.Flags().BoolVar(&server, "server", false, "remove the pre-receive hook of a bare repository")
	return cmd
}

func uninstallHooks(ctx context.Context, a *app) ([]hook.State, error) {
	site, err := openHookSite(ctx, a)
	if err != nil {
		return nil, err
	}
	return site.Uninstall(ctx)
}

func hooksRunCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "run HOOK [ARG...]",
		Short: "Answer one hook; git or a hook manager calls this",
		Long: "Answer one hook: " + phrase.List(hook.All) + ", or a server's pre-receive.\n" +
			"pre-push and pre-receive read git's list of refs on standard input.",
		Example: "  git pdca hooks run pre-commit",
		Args:    cobra.MinimumNArgs(1),
		RunE: a.run(func(ctx context.Context, args []string) error {
			name := hook.Hook(args[0])
			if name == hook.PreReceive {
				return runServerHook(ctx, a)
			}
			if !slices.Contains(hook.All, name) {
				return fault.Usagef("there is no hook %q%s", name, suggest.Hint(name, hook.All))
			}
			if answer := os.Getenv(hook.Probe); answer != "" {
				a.reply(nil, func(p *printer) { p.line(plain(answer)) })
				return nil
			}
			var advice hook.Advice
			repo, err := a.openRepo(ctx)
			if err == nil {
				advice, err = hook.Run(
					ctx,
					repo,
					load.Options{Program: a.program, Connector: github.Connector{}},
					name,
					a.stdin,
				)
			} else if fault.KindOf(err) == fault.Usage {
				// A push may come from the bare repository that worktrees share.
				advice, err = name.Unchecked(err), nil
			}
			data := &output.Result{}
			if advice.View != nil {
				data.Loops = []output.Loop{advice.View.Result()}
			}
			a.reply(data, func(p *printer) { p.advice(advice) })
			return err
		}),
	}
}

// advice prints what a hook has to say. It is kept short, since it follows every commit.
func (p *printer) advice(advice hook.Advice) {
	for _, note := range advice.Notes {
		p.line(dim("pdca: "), plain(p.asCalled(note)))
	}
	if advice.View == nil {
		return
	}
	r := advice.View.Line()
	for _, note := range advice.View.Notes {
		p.line(dim("pdca: "), plain(note))
	}
	line := []span{dim("pdca: "), bold(r.ID.Short()), plain(" is "), stateSpan(r)}
	if r.Status == verdict.Held {
		line = append(line, plain(": "+r.Reason))
	}
	if r.Next.Command != "" {
		line = append(line, plain(". Next: "), command(r.Next.Command))
	}
	p.line(line...)
}

func diagnoseHooks(ctx context.Context, a *app) []setup.Diagnosis {
	site, err := openHookSite(ctx, a)
	if err != nil {
		return []setup.Diagnosis{{Name: "hooks", Health: setup.Weak, Detail: err.Error()}}
	}
	return []setup.Diagnosis{site.Diagnose(ctx)}
}
