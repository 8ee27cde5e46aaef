package gating

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/detect"
	"github.com/git-pdca/gh-pdca/internal/gates"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// advise gives Advice to each row that seems to have failed for want of something in the user's checkout.
func advise(ctx context.Context, l *load.Loop, rows []gates.Row) error {
	if !slices.ContainsFunc(rows, func(row gates.Row) bool { return row.Result == record.Fail }) {
		return nil
	}
	adviseOfAbsentCopies(l, rows)
	ignored, err := l.Repo.IgnoredPaths(ctx)
	if err != nil {
		return err
	}
	if len(ignored) == 0 {
		return nil
	}
	projects, err := load.DetectInTree(l.Repo, l.Branch.Tip.Tree)
	if err != nil {
		return err
	}
	failure := detect.Failure{Ignored: ignored, Variables: dotenvVariables(l, ignored)}
	for i, row := range rows {
		if row.Result != record.Fail {
			continue
		}
		// A test runner's summary can push the cause out of the tail. Without a log, the tail will do.
		log, _ := load.ReadLimited(row.Log, record.MaxSize)
		failure.Cmd, failure.Output = row.Cmd, string(log)+"\n"+row.Tail
		advice := detect.Advise(failure, projects, l.Project.Config.Worktree)
		if advice == nil {
			continue
		}
		rows[i].Advice, err = explain(advice, l.Project.Default.Label())
		if err != nil {
			return err
		}
	}
	return nil
}

// AbsentCopies lists the files that `[worktree] copy` names and the checkout
// lacks, as a new clone does. A pattern may well match nothing, so it is left out.
func AbsentCopies(p *load.Project) []string {
	var absent []string
	for _, file := range p.Config.Worktree.Copy {
		_, err := os.Stat(p.Repo.Path(file))
		if errors.Is(err, fs.ErrNotExist) && !strings.ContainsAny(file, `*?[{\!`) {
			absent = append(absent, file)
		}
	}
	return absent
}

// adviseOfAbsentCopies tells each row that failed of the AbsentCopies.
func adviseOfAbsentCopies(l *load.Loop, rows []gates.Row) {
	absent := AbsentCopies(l.Project)
	for i, row := range rows {
		if row.Result == record.Fail && len(absent) > 0 {
			rows[i].Advice = fmt.Sprintf("This checkout lacks %s, which [worktree] copy names.\n", phrase.List(absent))
		}
	}
}

// dotenvVariables returns the names that each dotenv file among files sets.
func dotenvVariables(l *load.Loop, files []string) map[string][]string {
	variables := map[string][]string{}
	for _, file := range files {
		if !detect.IsDotenv(file) {
			continue
		}
		info, err := os.Stat(l.Repo.Path(file))
		if err != nil {
			continue
		}
		// A secret manager may put a pipe there, and reading it would wait.
		if info.Mode().IsRegular() {
			data, _ := load.ReadLimited(l.Repo.Path(file), record.MaxSize) // One that cannot be read sets none.
			variables[file] = detect.VariablesIn(string(data))
		}
	}
	return variables
}

func explain(advice *detect.Advice, defaultBranch string) (string, error) {
	table, err := advice.Worktree.Table()
	if err != nil {
		return "", err
	}
	text := fmt.Sprintf("A gate sees only the commit, and not your ignored %s.\n",
		phrase.List(slices.Concat(advice.Installed, advice.Files)))
	lead := "Put"
	// A dotenv file holds secrets, so nothing here may suggest committing one.
	if len(advice.Files) > 0 && !slices.ContainsFunc(advice.Files, detect.IsDotenv) {
		text += "Commit a file that is source, and have [worktree] setup make one that is generated.\n"
		lead = "For what only you have, put"
	}
	return fmt.Sprintf("%s%s this table in %s on %s:\n\n%s", text, lead, record.FileConfig, defaultBranch, table), nil
}
