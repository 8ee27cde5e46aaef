package cli

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/git-pdca/gh-pdca/internal/atomicfile"
	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/output"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/report"
)

type reportResult struct {
	output.Result
	File string `json:"file"`
}

func reportCommand(a *app) *cobra.Command {
	var file string
	cmd := &cobra.Command{
		Use:     "report",
		GroupID: groupLearn,
		Short:   "Write one HTML page: the queue, every loop, work items and trends",
		Long: `Write one HTML page with the sign-off queue, each loop's place and summary, the
code of the open loops, the waves of each work item, and Act's trends. Share it
only with people who may read the repository. The page needs no other file and
makes no request. By default it goes under the git directory, out of your commits.`,
		Example: "  git pdca report\n  git pdca report -o site/index.html",
		Args:    cobra.NoArgs,
		RunE: a.run(func(ctx context.Context, _ []string) error {
			if file == "-" && (a.json || a.jq != "") {
				return fault.Usagef("the page and --json cannot both go to standard output; name a file with -o")
			}
			p, err := a.project(ctx)
			if err != nil {
				return err
			}
			r, err := report.Gather(ctx, p, a.program)
			if err != nil {
				return err
			}
			var page bytes.Buffer
			if err := r.WriteHTML(&page); err != nil {
				return err
			}
			switch file {
			case "-":
				if _, err := page.WriteTo(a.stdout); err != nil {
					return fmt.Errorf("write the report: %w", err)
				}
				return nil
			case "":
				file = filepath.Join(p.Repo.StateDir(), "report.html")
				err = atomicfile.WritePrivate(file, page.Bytes())
			default:
				if err = os.MkdirAll(filepath.Dir(file), 0o777); err == nil {
					err = os.WriteFile(file, page.Bytes(), 0o666)
				}
			}
			if err != nil {
				return fmt.Errorf("write the report: %w", err)
			}
			a.reply(&reportResult{File: file}, func(p *printer) {
				p.line(
					good("✓"),
					plain(" Wrote "),
					bold(file),
					dim(
						" ("+phrase.Count(len(r.Loops), "loop")+", "+phrase.Count(len(r.Queue), "decision")+" waiting)",
					),
				)
			})
			return nil
		}),
	}
	cmd.Flags().StringVarP(&file, "output", "o", "", "write the page to `file` (- for standard output)")
	return a.address.baseFlag(cmd)
}
