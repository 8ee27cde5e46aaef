package cli

import (
	"context"
	"slices"
	"strings"

	"charm.land/huh/v2"
	"github.com/spf13/cobra"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/handler/start"
	"github.com/git-pdca/gh-pdca/internal/intake"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/newloop"
	"github.com/git-pdca/gh-pdca/internal/record"
)

func startCommand(a *app) *cobra.Command {
	var (
		file   string
		item   bool
		from   startSource
		values = []intake.Value{
			{Field: record.FieldDefect},
			{Field: record.FieldSuccess},
			{Field: record.FieldScope},
			{Field: record.FieldStacksOn},
			{Field: record.FieldTasks},
			{Field: record.FieldFolder},
		}
	)
	cmd := &cobra.Command{
		Use:     "start ID",
		GroupID: groupCore,
		Short:   "Begin a loop with a brief: what is wrong, and what done means",
		Long: `Begin a loop and commit its brief. On the target branch this makes a new
branch first, and moves there the commits that you made and have not pushed.
On any other it uses the one that you are on. A name can be used again once its
loop has landed or was discontinued.

A brief says what is wrong (Defect), how to tell that it is fixed (Success
criterion) and what may change (Scope). Give it as a file or as flags. With
neither, a terminal asks, and otherwise you get a template to fill in.`,
		Example: `  git pdca start fix-login
  git pdca start fix-login --brief brief.md
  git pdca start --issue 12
  git pdca start login --item
  git pdca start fix-login --defect "Login fails for names with a dot" \
    --success "a.b can log in" --scope "The name check only"`,
		Args:              from.args,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.run(func(ctx context.Context, args []string) error {
			id, err := record.ParseTypedID(from.id(args))
			if err != nil {
				return fault.Usagef("%w", err)
			}
			if values[5].Text != "" && !item {
				return fault.Usagef("--documents is for a work item; add --item")
			}
			p, err := a.project(ctx)
			if err != nil {
				return err
			}
			req := newloop.Request{ID: id.PRLoop(), BriefName: "the brief"}
			if file != "" {
				req.BriefName = file
				if req.Brief, err = a.readInput(file, record.MaxBriefSize); err != nil {
					return err
				}
				req.FromForm = intake.IsForm(req.Brief)
			} else if !from.given() && !item {
				if err := askBrief(ctx, a, p, req.ID, values[:3]); err != nil {
					return err
				}
			}
			req.Values = slices.DeleteFunc(values, func(v intake.Value) bool { return strings.TrimSpace(v.Text) == "" })
			var v *load.View
			if item {
				req.ID = id
				v, err = start.Item(ctx, p, req, int(from.issue))
			} else {
				v, err = from.start(ctx, p, req)
			}
			if err == nil {
				a.replyLoop(v, good("✓"), plain(" Started on branch "), bold(v.Loop.Branch.Name))
			}
			return err
		}),
	}
	cmd.Flags().StringVar(&file, "brief", "", "read the brief from `file` (- for standard input)")
	cmd.Flags().StringVar(&values[0].Text, "defect", "", "`text` that says what is wrong or wanted")
	cmd.Flags().StringVar(&values[1].Text, "success", "", "`text` that says how to tell that it is done")
	cmd.Flags().StringVar(&values[2].Text, "scope", "", "`text` that says what may change")
	cmd.Flags().StringVar(&values[3].Text, "stacks-on", "", "build on the unmerged loop `id`, from its branch")
	cmd.Flags().StringVar(&values[4].Text, "tasks", "", "the `numbers` of the work item's tasks that this loop builds")
	cmd.Flags().BoolVar(&item, "item", false, "begin a work item: a feature with documents and any number of loops")
	cmd.Flags().StringVar(&values[5].Text, "documents", "",
		"with --item, the Spec Kit, Kiro or OpenSpec `folder` of its documents, from the repository's top")
	from.flags(cmd)
	cmd.MarkFlagsMutuallyExclusive("item", "pr")
	return a.address.baseFlag(cmd)
}

// askBrief asks a person for the values that no flag gave.
func askBrief(ctx context.Context, a *app, p *load.Project, id record.LoopID, values []intake.Value) error {
	// Nobody should type a brief for a loop that has one, or that a planner will draft.
	if !a.prompt().available() || p.Config.Binding(record.Planner, nil, 1).Runner.Unattended() {
		return nil
	}
	_, taken := start.FreeID(ctx, p, id)
	if taken != nil {
		return nil //nolint:nilerr // Starting the loop says why not.
	}
	questions := []string{
		"What is wrong, or wanted?",
		"How will you know that it is done?",
		"What may change, and what may not?",
	}
	var fields []huh.Field
	for i := range values {
		if values[i].Text == "" {
			fields = append(
				fields,
				huh.NewInput().
					Title(string(values[i].Field)+": "+questions[i]).
					Validate(required).
					Value(&values[i].Text),
			)
		}
	}
	if len(fields) == 0 {
		return nil
	}
	return a.prompt().ask(fields...)
}
