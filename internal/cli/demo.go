package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/handler/setup"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/output"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/sign"
)

type demoResult struct {
	output.Result
	Steps []demoRun `json:"steps"`
}

type demoRun struct {
	Command string `json:"command"`
	Exit    int    `json:"exit"`
}

func demoCommand(a *app) *cobra.Command {
	var keep bool
	cmd := &cobra.Command{
		Use:     "demo",
		GroupID: groupSetup,
		Short:   "Walk a real bug through a whole loop, in a scratch repository",
		Long: "Run the real commands on a real bug in a scratch repository, with a throwaway key. " +
			"It needs only git and sh.",
		Args: cobra.NoArgs,
		RunE: a.run(func(ctx context.Context, _ []string) (err error) {
			scratch, err := os.MkdirTemp("", "git-pdca-demo-")
			if err != nil {
				return fmt.Errorf("make a directory for the demo: %w", err)
			}
			d := &demo{app: a, dir: filepath.Join(scratch, "leap")}
			if !keep {
				defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
			}
			err = d.play(ctx, filepath.Join(scratch, "key"))
			a.reply(&d.result, func(p *printer) {
				if keep {
					p.line(plain("The repository is in " + d.dir))
				}
				if err == nil {
					p.line(plain("Try it on a repository of your own: "), command("git pdca init"))
				}
			})
			return err
		}),
	}
	cmd.Flags().BoolVar(&keep, "keep", false, "keep the scratch repository")
	return cmd
}

type demo struct {
	app    *app
	dir    string
	result demoResult
}

func (d *demo) play(ctx context.Context, key string) error {
	// The user's own git config could sign commits, or run hooks.
	err := errors.Join(
		os.Setenv("GIT_CONFIG_GLOBAL", os.DevNull),
		os.Setenv("GIT_CONFIG_NOSYSTEM", "1"),
		os.Unsetenv("SSH_AUTH_SOCK"),
	)
	if err != nil {
		return fmt.Errorf("set the demo's environment: %w", err)
	}
	if _, err := sign.Generate(key, "demo", ""); err != nil {
		return err
	}
	if err := gitstate.Init(
		ctx,
		d.dir,
		map[string]string{"user.name": "You", "user.email": "you@example.com", setup.KeySigningKey: key},
	); err != nil {
		return err
	}
	for _, step := range demoSteps() {
		if step.say != "" {
			d.print(func(p *printer) { p.line(bold("# " + step.say)) })
		}
		if step.files != nil {
			err = d.commit(ctx, step)
		} else {
			err = d.runStep(ctx, step)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (d *demo) quiet() bool { return d.app.json || d.app.jq != "" }

func (d *demo) print(text func(*printer)) {
	if !d.quiet() {
		p := d.app.printer(d.app.stdout)
		text(p)
		_ = p.flush() // The reply fails the same way.
	}
}

func (d *demo) commit(ctx context.Context, step demoStep) (err error) {
	repo, err := gitstate.OpenDir(ctx, d.dir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, repo.Close()) }()
	policy, err := setup.New(repo)
	if err != nil {
		return err
	}
	d.print(func(p *printer) { p.line(dim("$ "), command("git commit -m "+phrase.ShellWord(step.message))) })
	policy.Files = step.files
	_, err = policy.Commit(ctx, step.message)
	return err
}

// runStep runs a command as a user would, and fails if its exit code is not the one that the step expects.
func (d *demo) runStep(ctx context.Context, step demoStep) error {
	words := []string{load.Program}
	for _, arg := range step.args {
		words = append(words, phrase.ShellWord(arg))
	}
	line := strings.Join(words, " ")
	d.print(func(p *printer) { p.line(dim("$ "), command(line)) })
	var data, errs bytes.Buffer
	run := &app{stdin: &bytes.Buffer{}, stdout: d.app.stdout, stderr: d.app.stdout, dir: d.dir, program: d.app.program}
	if d.quiet() {
		run.stdout, run.stderr, step.args = &data, &errs, append(step.args, "--json")
	}
	code := run.main(ctx, step.args)
	d.print(func(p *printer) {
		p.line(dim(fmt.Sprintf("[exit %d]", code)))
		p.line()
	})
	d.result.Steps = append(d.result.Steps, demoRun{Command: line, Exit: code})
	if code != step.exit {
		return fmt.Errorf("the demo expected %s to exit %d, not %d %s", line, step.exit, code, errs.String())
	}
	if d.quiet() {
		if err := json.Unmarshal(data.Bytes(), &d.result.Result); err != nil {
			return fmt.Errorf("read the result of %s: %w", line, err)
		}
	}
	return nil
}

// demoStep is a commit of files, or a command and the code that it must exit with.
type demoStep struct {
	say     string
	files   record.Files
	message string
	args    []string
	exit    int
}

func demoSteps() []demoStep {
	const cases = "2023 no\n2024 yes\n2000 yes\n"
	leap := func(rule string) []byte {
		return []byte("# Is year $1 a leap year?\nif [ $((" + rule + ")) = 1 ]; then echo yes; else echo no; fi\n")
	}
	return []demoStep{
		{
			say:     "leap.sh has a bug: it takes every fourth year for a leap year.",
			message: "Add leap.sh",
			files: record.Files{
				"leap.sh": leap(
					"$1 % 4 == 0",
				),
				"cases.txt":       []byte(cases),
				"test.sh":         []byte(demoTest),
				record.FileConfig: []byte(demoConfig),
			},
		},
		{args: []string{"init", "--yes"}},
		{say: "Plan: say what is wrong, and what done means.", args: []string{
			"start",
			"fix-leap",
			"--defect",
			"1900 is taken for a leap year",
			"--success",
			"Centuries leap only every 400 years",
			"--scope",
			"leap.sh",
		}},
		{
			say:     "Do: first a test case that shows the bug.",
			message: "Test 1900",
			files:   record.Files{"cases.txt": []byte(cases + "1900 no\n")},
		},
		{args: []string{"next"}, exit: exitHeld},
		{
			say:     "Then the fix. One gate cannot run on this machine, and says so by exiting 77.",
			message: "Skip most centuries",
			files: record.Files{
				"leap.sh": leap("$1 % 4 == 0 && ($1 % 100 != 0 || $1 % 400 == 0)"),
			},
		},
		{args: []string{"next"}, exit: exitWaiting},
		{
			say:  "Check: nobody can accept while a finding is open.",
			args: []string{"signoff", "--accept"},
			exit: exitHeld,
		},
		{
			say:  "A person clears it, on the record, and accepts.",
			args: []string{"clear", "--all", "--reason", "Compared 1600 to 2400 with a printed calendar"},
		},
		{args: []string{"signoff", "--accept"}},
		{args: []string{"check"}},
		{say: "One more edit, and the accept is no longer about this code.", message: "Simplify", files: record.Files{
			"leap.sh": leap("$1 % 4 == 0 && $1 != 1900"),
		}},
		{args: []string{"check"}, exit: exitHeld},
	}
}

const demoTest = `while read -r year want; do
  got=$(sh leap.sh "$year")
  [ "$got" = "$want" ] || { echo "$year: got $got, want $want"; exit 1; }
done < "${1:-cases.txt}"
echo "all cases pass"
`

const demoConfig = `[[gates.checks]]
id = "test"
cmd = "sh test.sh"

[[gates.checks]]
id = "almanac"
needs = ["test"]
cmd = '''
[ -f ../almanac.txt ] || { echo "PDCA-UNVERIFIABLE: the almanac is not installed"; exit 77; }
sh test.sh ../almanac.txt
'''
`
