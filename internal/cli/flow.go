package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/handler/next"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/orchestrate"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// batchFlags are those that flow and run share.
type batchFlags struct {
	orchestrate.Options
	local, rehearse bool
}

func (f *batchFlags) add(cmd *cobra.Command) {
	cmd.Flags().IntVar(&f.Lanes, "lanes", 0, "drive `n` loops at once (default: [driver] lanes)")
	cmd.Flags().StringVar((*string)(&f.Mode), "strategy", "", "`stack` or merge (default: [driver] wave_mode)")
	cmd.Flags().Float64Var(&f.MaxUSD, "max-usd", 0,
		"call no more runners once they have cost this many `dollars` (default: [driver] max_run_usd)")
	cmd.Flags().DurationVar(&f.MaxTime, "max-time", 0,
		"stop the runners after this `time`, such as 8h (default: [driver] max_run_secs)")
	cmd.Flags().BoolVar(&f.local, "local", false, "neither fetch from origin nor push to it")
	cmd.Flags().BoolVar(&f.rehearse, "rehearse", false,
		"try it on a scratch copy, with stubs for the roles, and keep nothing")
}

// runBatch runs many loops, really or as a rehearsal, and replies with where each stopped.
func runBatch(
	ctx context.Context, a *app, f *batchFlags,
	work func(*load.Project, orchestrate.Options) (*orchestrate.Result, error),
) error {
	if f.Lanes < 0 || f.Lanes > config.MaxLanes {
		return fault.Usagef("--lanes must be from 1 to %d", config.MaxLanes)
	}
	if f.MaxUSD < 0 || math.IsNaN(f.MaxUSD) || f.MaxTime < 0 {
		return fault.Usagef("--max-usd and --max-time must be above 0")
	}
	if !slices.Contains([]config.WaveMode{"", config.Stack, config.Merge}, f.Mode) {
		return fault.Usagef("--strategy is stack or merge, not %q", f.Mode)
	}
	p, err := a.projectFor(ctx, f.rehearse)
	if err != nil {
		return err
	}
	f.Fetch, a.keepResult = !f.local, !f.rehearse
	reply := func(p *load.Project) error {
		result, err := work(p, f.Options)
		if result == nil {
			// run.json must not go on showing an earlier run.
			a.reply(&orchestrate.Result{Tasks: []orchestrate.TaskResult{}}, func(*printer) {})
			return err
		}
		if f.rehearse {
			result.Line = ""
		}
		a.reply(result, func(p *printer) { p.batch(result, f.rehearse) })
		return err
	}
	if f.rehearse {
		return next.Rehearse(ctx, p, reply)
	}
	return reply(p)
}

func flowCommand(a *app) *cobra.Command {
	var (
		flags batchFlags
		all   bool
	)
	cmd := &cobra.Command{
		Use:     "flow ID...",
		GroupID: groupMany,
		Short:   "Do next for many loops, in the order that their briefs give",
		Long: `Drive several loops side by side, each on its own branch, checked out or not.
A loop starts once those in its "Depends on" and "Conflicts with" have passed
everything but sign-off, and is rebased onto them. So after a lower loop has
changed or was merged, flow restacks those above it.

A loop that is held holds only those that need it. Exits 0 when every loop is
complete, 8 when they wait for someone, 1 when one is held and 3 when one failed.`,
		Example: "  git pdca flow parser cli docs\n  git pdca flow --all --lanes 4\n" +
			"  git pdca flow toy --rehearse",
		ValidArgsFunction: a.completeLoops,
		RunE: a.run(func(ctx context.Context, args []string) error {
			if all == (len(args) > 0) {
				return fault.Usagef("name some loops, or pass --all")
			}
			return runBatch(
				ctx,
				a,
				&flags,
				func(p *load.Project, opts orchestrate.Options) (*orchestrate.Result, error) {
					return orchestrate.Flow(ctx, p, args, opts)
				},
			)
		}),
	}
	flags.add(cmd)
	cmd.Flags().BoolVar(&all, "all", false, "drive every open loop")
	cmd.Flags().BoolVar(&flags.Share, "share", false, "claim each loop on origin while it is driven, and then push it")
	return a.address.baseFlag(cmd)
}

func runCommand(a *app) *cobra.Command {
	var (
		flags batchFlags
		req   orchestrate.RunRequest
	)
	cmd := &cobra.Command{
		Use:     "run SLUG",
		GroupID: groupMany,
		Short:   "Build a plan's tasks unattended, each after those that it needs",
		Long: `Run the open tasks of the work item SLUG, once its documents are approved, or
the plan docs/plans/SLUG.jsonl. Each task becomes a loop on a branch of its own,
built by the preset's coder on top of those that it waits for. The run ends with
a queue of loops to sign off, and exits 8.

It can be killed at any moment, and repeats no finished task. With a remote it
claims each task on origin and pushes it, so other clones can help or resume.`,
		Example: "  git pdca run login\n  git pdca run login --resume --lanes 4",
		Args:    cobra.ExactArgs(1),
		RunE: a.run(func(ctx context.Context, args []string) (err error) {
			if req.Slug, err = orchestrate.Slug(args[0]); err != nil {
				return err
			}
			flags.Share = true
			return runBatch(
				ctx,
				a,
				&flags,
				func(p *load.Project, opts orchestrate.Options) (*orchestrate.Result, error) {
					req.Options, req.Checkout = opts, a.repo.Top
					// Whoever follows the plan's log then waits between its tasks.
					defer p.Activity().Hold(record.LoopID(req.Slug))()
					return orchestrate.Run(ctx, p, req)
				},
			)
		}),
	}
	flags.add(cmd)
	cmd.Flags().StringVar(&req.Preset, "preset", "", "use this `preset` (default: the plan's)")
	cmd.Flags().BoolVar(&req.Resume, "resume", false, "go on from the journal, with the preset that was in use")
	cmd.Flags().StringSliceVar(&req.Only, "task", nil, "run only the task with this `id`")
	return cmd
}

// maxMatrix is the most jobs that GitHub lets a matrix have.
const maxMatrix = 256

type matrix struct {
	Include []matrixEntry `json:"include"`
}

type matrixEntry struct {
	Task string        `json:"task"`
	Loop record.LoopID `json:"loop"`
}

func wavesCommand(a *app) *cobra.Command {
	var (
		plan     string
		asMatrix bool
	)
	cmd := &cobra.Command{
		Use:     "waves [ID...]",
		GroupID: groupMany,
		Short:   "Show the order in which loops or a plan's tasks would run",
		Long: `Show the waves of the named loops, of all open loops or of a plan, and where
each stands. It changes nothing.`,
		Example:           "  git pdca waves\n  git pdca waves --plan login --matrix",
		ValidArgsFunction: a.completeLoops,
		RunE: a.run(func(ctx context.Context, args []string) error {
			result, err := findWaves(ctx, a, plan, args)
			if result == nil {
				return err
			}
			data := &struct {
				*orchestrate.Result
				Matrix matrix `json:"matrix"`
			}{result, matrix{Include: []matrixEntry{}}}
			for _, t := range result.Tasks {
				if t.Status == record.TaskReady && !t.Needed && len(data.Matrix.Include) < maxMatrix {
					data.Matrix.Include = append(data.Matrix.Include, matrixEntry{Task: t.ID, Loop: t.Loop})
				}
			}
			a.reply(data, func(p *printer) {
				if asMatrix {
					line, _ := json.Marshal(data.Matrix) // It holds only strings.
					p.line(plain(string(line)))
				} else {
					p.waves(result.Tasks)
				}
			})
			return err
		}),
	}
	cmd.Flags().StringVar(&plan, "plan", "", "show the tasks of the plan with this `slug`")
	cmd.Flags().BoolVar(&asMatrix, "matrix", false, "print those that can start now, as a matrix for GitHub Actions")
	return a.address.baseFlag(cmd)
}

func findWaves(ctx context.Context, a *app, plan string, names []string) (*orchestrate.Result, error) {
	if plan != "" && (len(names) > 0 || a.address.base != "") {
		return nil, fault.Usagef("a plan names its own loops and base; give only --plan")
	}
	p, err := a.project(ctx)
	if err != nil {
		return nil, err
	}
	if plan == "" {
		result, err := orchestrate.Waves(ctx, p, names)
		if len(names) != 1 || !errors.Is(err, load.ErrNoLoop) {
			return result, err
		}
		// A name that is no loop's may be a plan's.
		if tasks, planErr := orchestrate.PlanWaves(ctx, p, names[0]); !errors.Is(planErr, orchestrate.ErrNoPlan) {
			return tasks, planErr
		}
		return nil, err
	}
	if plan, err = orchestrate.Slug(plan); err != nil {
		return nil, err
	}
	return orchestrate.PlanWaves(ctx, p, plan)
}

func (p *printer) waves(tasks []orchestrate.TaskResult) {
	if len(tasks) == 0 {
		p.noLoops()
		return
	}
	tones := map[record.TaskStatus]tone{
		record.TaskDone: toneGood, record.TaskLanded: toneGood, record.TaskWaiting: toneWarn,
		record.TaskHeld: toneBad, record.TaskFailed: toneBad, record.TaskPending: toneDim,
	}
	rows := make([][]span, len(tasks))
	for i, t := range tasks {
		rows[i] = []span{
			plain(strconv.Itoa(t.Wave)),
			bold(t.Loop.Short()),
			{string(t.Status), tones[t.Status]},
			plain(t.Reason),
		}
	}
	p.table([]string{"WAVE", "LOOP", "STATUS", "WHY"}, rows)
}

// batch prints where a run left its loops, in full those that stop others, and what comes next.
func (p *printer) batch(r *orchestrate.Result, rehearsal bool) {
	stopped := func(t orchestrate.TaskResult) bool {
		return t.Status != record.TaskDone && t.Status != record.TaskLanded && t.Reason != "" && t.HeldBy == ""
	}
	rows := slices.Clone(r.Tasks)
	for i, t := range rows {
		// A terminal's table would cut the reason short.
		if p.width > 0 && stopped(t) {
			rows[i].Reason = "see below"
		}
	}
	p.waves(rows)
	if len(rows) == 0 {
		return
	}
	p.line()
	counts, queued, forced := map[record.TaskStatus]int{}, 0, 0
	for _, t := range r.Tasks {
		counts[t.Status]++
		name, next := bold(t.Loop.Short()+": "), t.Next != "" && !rehearsal
		switch {
		case t.Status == record.TaskDone && !t.Accepted:
			queued++
		case t.Status == record.TaskLanded && !t.Accepted:
			forced++
		case stopped(t) && p.width > 0:
			p.line(name, plain(t.Reason))
			if next {
				p.line(plain("  "), command(t.Next))
			}
		case stopped(t) && next:
			p.line(name, command(t.Next))
		}
	}
	var tally []string
	order := []record.TaskStatus{
		record.TaskLanded, record.TaskDone, record.TaskWaiting, record.TaskHeld, record.TaskFailed,
	}
	for _, status := range order {
		if counts[status] > 0 {
			tally = append(tally, fmt.Sprint(counts[status], " ", status))
		}
	}
	if forced > 0 {
		tally[0] += fmt.Sprintf(" (%d without an accept)", forced)
	}
	p.line(plain(strings.Join(tally, ", ") + "."))
	if !rehearsal {
		p.totalSpend(r.Loops)
	}
	switch {
	case rehearsal:
		p.line(dim("Rehearsal: stubs answered for the roles, and nothing is kept."))
		return
	case r.Line != "" && counts[record.TaskDone] > 0:
		p.line(plain("The branch "), bold(r.Line), plain(" has all that is done."))
	}
	if queued > 0 {
		p.line(plain("Sign off " + phrase.Count(queued, "loop") + ", from the first wave up."))
		p.line(bold("Next:"), plain(" "), command(p.byTerminal("git pdca signoff --queue", "git pdca queue")))
	}
}
