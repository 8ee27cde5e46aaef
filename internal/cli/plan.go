package cli

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/handler/setup"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/orchestrate"
	"github.com/git-pdca/gh-pdca/internal/output"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/render"
)

func planCommand(a *app) *cobra.Command {
	return parent(
		&cobra.Command{Use: "plan", GroupID: groupMany, Short: "Write a plan, check it, and answer its questions"},
		planEmitCommand(a), planCheckCommand(a), planDecideCommand(a), planWorkflowCommand(a))
}

// onPlan adapts the body of a command whose first argument is a plan.
func onPlan(
	a *app,
	body func(ctx context.Context, p *load.Project, slug string, rest []string) error,
) func(*cobra.Command, []string) error {
	return a.run(func(ctx context.Context, args []string) error {
		slug, err := orchestrate.Slug(args[0])
		if err != nil {
			return err
		}
		p, err := a.project(ctx)
		if err != nil {
			return err
		}
		return body(ctx, p, slug, args[1:])
	})
}

func planEmitCommand(a *app) *cobra.Command {
	var req orchestrate.EmitRequest
	cmd := &cobra.Command{
		Use:   "emit {ITEM | FILE}",
		Short: "Write a plan from a work item's tasks or a plan document",
		Long: `Write docs/plans/SLUG.jsonl from a work item's tasks.md, from a task file of Spec Kit,
Kiro or OpenSpec, or from a document with "### Task N: Name" sections. Each task
points at the document. Emitting again keeps what you have added to the plan.`,
		Example: "  git pdca plan emit login\n  git pdca plan emit docs/plans/login.md",
		Args:    cobra.ExactArgs(1),
		RunE: a.run(func(ctx context.Context, args []string) error {
			p, err := a.project(ctx)
			if err != nil {
				return err
			}
			if req.Source, err = fromTop(p.Repo.Top, args[0]); err != nil {
				return err
			}
			plan, err := orchestrate.Emit(p, req)
			if err != nil {
				return err
			}
			a.reply(plan, func(p *printer) {
				printPlanWarnings(p, plan.Checked)
				p.line(good("✓"), plain(" Wrote "+plan.File+": "+planSize(plan.Checked)))
				if plan.Schema != "" {
					p.line(
						plain("It is in the format " + plan.Schema + ", as its direction asks, " +
							"so another controller runs it."),
					)
				} else {
					p.line(bold("Next:"), plain(" "), command("git pdca run "+plan.Slug))
				}
			})
			return nil
		}),
	}
	cmd.Flags().StringVar(&req.Slug, "slug", "", "the plan's `name` (default: the item's or the file's)")
	cmd.Flags().StringVar(&req.Preset, "preset", "", "the `preset` to name (default: [driver] preset)")
	cmd.Flags().StringVar(&req.Base, "base", "", "the `branch` that the tasks are for (default: the default branch)")
	cmd.Flags().StringVar(&req.Direction, "direction", "", "add a direction record with this `text`")
	return cmd
}

// fromTop makes the name of a file that exists relative to the checkout's root.
func fromTop(top, name string) (string, error) {
	// A bare word is a work item, even if a directory of code has its name.
	if record.IsName(name) && filepath.Ext(name) == "" {
		return filepath.ToSlash(name), nil
	}
	file, err := filepath.Abs(name)
	if err == nil {
		file, err = filepath.EvalSymlinks(file)
	}
	if err != nil {
		return filepath.ToSlash(name), nil //nolint:nilerr // Emit says what is missing.
	}
	if inside, err := filepath.Rel(top, file); err == nil && filepath.IsLocal(inside) {
		return filepath.ToSlash(inside), nil
	}
	return "", fault.Usagef("%s is outside the repository, where no task could read it; move it in", name)
}

func printPlanWarnings(p *printer, c *orchestrate.Checked) {
	for _, w := range c.Warnings {
		p.line(bold(fmt.Sprintf("%s:%d: ", cmp.Or(w.File, c.File), w.Line)), warn("warning: "), plain(w.Text))
	}
}

func planSize(c *orchestrate.Checked) string {
	return phrase.Count(c.TaskCount, "task") + " in " + phrase.Count(c.WaveCount, "wave")
}

func planCheckCommand(a *app) *cobra.Command {
	var preset string
	cmd := &cobra.Command{
		Use:   "check SLUG",
		Short: "Report a plan's faults by line",
		Long:  "Report all that would make run refuse a plan: bad lines, and tiers that the preset does not bind.",
		Args:  cobra.ExactArgs(1),
		RunE: onPlan(a, func(ctx context.Context, p *load.Project, slug string, _ []string) error {
			checked, err := orchestrate.Check(ctx, p, slug, preset)
			if checked == nil {
				return err
			}
			a.reply(checked, func(p *printer) {
				for _, f := range checked.Faults {
					p.line(bold(fmt.Sprintf("%s:%d: ", checked.File, f.Line)), plain(f.Text))
				}
				printPlanWarnings(p, checked)
				if len(checked.Faults) == 0 {
					p.line(good("✓"), plain(" "+checked.File+": "+planSize(checked)))
				}
			})
			return err
		}),
	}
	cmd.Flags().StringVar(&preset, "preset", "", "check against this `preset` (default: the plan's)")
	return cmd
}

func planDecideCommand(a *app) *cobra.Command {
	var local bool
	cmd := &cobra.Command{
		Use:   "decide SLUG ID OPTION",
		Short: "Answer a question that some tasks wait for",
		Long: "Answer one of a plan's open questions, and note that in its journal.\n" +
			"The answer goes into the brief of each task that requires it.",
		Example: "  git pdca plan decide login g1 argon2",
		Args:    cobra.ExactArgs(3),
		RunE: onPlan(a, func(ctx context.Context, p *load.Project, slug string, rest []string) error {
			q, err := orchestrate.Decide(ctx, p, slug, rest[0], rest[1], !local)
			if err != nil {
				return err
			}
			a.reply(&output.Result{}, func(p *printer) {
				p.line(good("✓"), plain(" "+q.Text+" "), bold(rest[1]))
				p.line(bold("Next:"), plain(" "), command("git pdca run "+slug+" --resume"))
			})
			return nil
		}),
	}
	cmd.Flags().BoolVar(&local, "local", false, "do not push the journal to origin")
	return cmd
}

func planWorkflowCommand(a *app) *cobra.Command {
	var action string
	cmd := &cobra.Command{
		Use:     "workflow",
		Short:   "Print the GitHub workflow that runs a plan on many runners",
		Example: "  git pdca plan workflow > " + render.FilePlanWorkflow,
		Args:    cobra.NoArgs,
		RunE: a.run(func(context.Context, []string) error {
			chosen, err := chooseAction(action)
			if err != nil {
				return err
			}
			workflow, err := setup.PlanWorkflow(chosen)
			if err != nil {
				return err
			}
			data := &struct {
				output.Result
				Workflow string `json:"workflow"`
			}{Workflow: workflow}
			a.reply(data, func(p *printer) { p.raw(data.Workflow) })
			return nil
		}),
	}
	cmd.Flags().StringVar(&action, "action", "", "use the Action at `owner/repo@ref` (default: this release)")
	return cmd
}

func handoffCommand(a *app) *cobra.Command {
	var execMode string
	cmd := &cobra.Command{
		Use:     "handoff SLUG",
		Hidden:  true,
		GroupID: groupMany,
		Short:   "Ready a plan for whoever runs it next",
		Long: `For a plan of ours, change nothing. Print where each task stands, what its
runners have cost and, on the last line, the command that resumes it.

For a plan in the format ` + record.ForeignSchema + `, which another controller runs, set
exec_mode, mark done the tasks that git shows finished, and keep every other byte.`,
		Args: cobra.ExactArgs(1),
		RunE: onPlan(a, func(ctx context.Context, p *load.Project, slug string, _ []string) error {
			done, err := orchestrate.Handoff(ctx, p, slug, execMode)
			if err != nil {
				return err
			}
			a.reply(done, func(p *printer) {
				switch {
				case done.Resume != "":
					p.standing(done)
				case len(done.Marked) == 0:
					p.line(
						good("✓"),
						plain(" "+done.File+": exec_mode is "+execMode+". Git shows no more tasks finished."),
					)
				default:
					p.line(
						good("✓"),
						plain(" "+done.File+": exec_mode is "+execMode+". Marked done: "+phrase.List(done.Marked)),
					)
				}
			})
			return nil
		}),
	}
	cmd.Flags().StringVar(&execMode, "exec-mode", "", "the `mode` for the other controller, such as subagent")
	return cmd
}
