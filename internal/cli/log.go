package cli

import (
	"context"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/git-pdca/gh-pdca/internal/activity"
	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/output"
	"github.com/git-pdca/gh-pdca/internal/record"
)

const (
	followEvery = 200 * time.Millisecond
	// betweenSteps is how long a follower waits for a loop's next step.
	betweenSteps = 2 * time.Second
)

type logResult struct {
	output.Result
	Lines []activity.Line `json:"lines"`
}

func logCommand(a *app) *cobra.Command {
	var follow bool
	cmd := &cobra.Command{
		Use:     "log [ID]",
		GroupID: groupLoop,
		Short:   "Show what a loop's runners and gates printed",
		Long: `Show what a loop's runners and gates printed on this machine, with secrets
masked. The name of a work item or a plan shows all of its loops together.

A log is written as the work goes, so it is there after a hang or a kill. It is
never committed or pushed, and only its last megabyte or two are kept.`,
		Example: "  git pdca log login/t2\n  git pdca log login --follow",
		RunE: a.run(func(ctx context.Context, args []string) error {
			if follow && (a.json || a.jq != "") {
				return fault.Usagef("--follow prints lines as they come, and --json one object; pass one of them")
			}
			store, id, err := findLog(ctx, a, args)
			if err != nil {
				return err
			}
			if follow {
				return followLog(ctx, a.printer(a.stdout), store, id)
			}
			ids, err := store.Under(id)
			if err != nil {
				return err
			}
			lines, err := store.Reader().Next(ids)
			if err != nil {
				return err
			}
			a.reply(&logResult{Lines: lines}, func(p *printer) {
				if len(lines) == 0 {
					p.line(plain("This machine has no log of " + id.Short() + "."))
				}
				p.log(id, lines)
			})
			return nil
		}),
	}
	cmd.Flags().BoolVarP(&follow, "follow", "f", false, "go on printing until the work stops")
	return a.onLoop(cmd)
}

// findLog returns the loop, work item or plan that the command line names. A log can outlive its loop.
func findLog(ctx context.Context, a *app, args []string) (store activity.Store, id record.LoopID, err error) {
	repo, err := a.openRepo(ctx)
	if err != nil {
		return store, "", err
	}
	store = activity.In(repo.StateDir())
	name, err := a.address.loopName(args)
	if err != nil {
		return store, "", err
	}
	logged, err := store.Under(record.LoopID(name))
	if err != nil {
		return store, "", err
	}
	if len(logged) > 0 {
		return store, record.LoopID(name), nil
	}
	l, err := a.loop(ctx, args)
	if err != nil {
		return store, "", err
	}
	return store, l.ID, nil
}

// followLog prints a log as it grows, until nothing works on its loops or the user interrupts.
func followLog(ctx context.Context, p *printer, store activity.Store, id record.LoopID) error {
	reader, lastBusy := store.Reader(), time.Now()
	for {
		ids, err := store.Under(id)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(ids, store.Busy) {
			lastBusy = time.Now()
		}
		lines, err := reader.Next(ids)
		if err != nil {
			return err
		}
		p.log(id, lines)
		if err := p.flush(); err != nil {
			return err
		}
		if time.Since(lastBusy) > betweenSteps {
			return nil
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(followEvery):
		}
	}
}

// log prints lines, and names the loop of those that are not of the one that was asked for.
func (p *printer) log(asked record.LoopID, lines []activity.Line) {
	for _, line := range lines {
		prefix := line.At.Local().Format(time.Stamp) + " "
		if line.Loop != asked.PRLoop() && line.Loop != asked {
			prefix += line.Loop.Short() + " "
		}
		if line.Source == "" {
			p.line(dim(prefix), bold("== "+line.Text))
		} else {
			p.line(dim(prefix+line.Source+" | "), plain(line.Text))
		}
	}
}
