package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"charm.land/huh/v2"
	"github.com/spf13/cobra"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/handler/setup"
	"github.com/git-pdca/gh-pdca/internal/output"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/render"
	"github.com/git-pdca/gh-pdca/internal/sign"
)

// initRun is one run of `init`.
type initRun struct {
	*setup.Setup
	// yes forbids questions.
	yes bool
	// newConfig says that the repository had no pdca.toml.
	newConfig bool
	// said is the reply, a line for each thing that was set up.
	said [][]span
	// untested names the projects that no proposed gate tests.
	untested []string
	// next is the command to run next.
	next string
	// committed says that this run made a commit.
	committed bool
	// after holds work outside the repository, for once the commit exists.
	after []func(context.Context) error
}

func (r *initRun) say(spans ...span) { r.said = append(r.said, spans) }

// An initPart adds its flags to `init`, and returns its share of the set-up.
// Parts run after pdca.toml is among the run's Files.
type initPart func(*app, *cobra.Command) func(context.Context, *initRun) error

// initParts lists the parts in the order that they run.
func initParts() []initPart {
	return []initPart{
		designPart, initGitHub, bindPart(record.Builder), bindPart(record.Reviewer), skillPart, excludePart,
	}
}

type initResult struct {
	output.Result
	Files     []string `json:"files"`
	Committed bool     `json:"committed"`
	// Untested has the manifest of each project that no proposed gate tests.
	Untested []string `json:"untested,omitempty"`
}

func initCommand(a *app) *cobra.Command {
	var (
		yes   bool
		parts []func(context.Context, *initRun) error
	)
	cmd := &cobra.Command{
		Use:     "init",
		GroupID: groupCore,
		Short:   "Set up this repository: its gates, and your key",
		Long: `Commit pdca.toml with gates for the tools that the repository uses, and list
your SSH key in .pdca/signers. An existing pdca.toml is kept. The same commit
keeps the records out of diffs, packages and sites, and away from formatters.

The key is the one that --key names, else git's SSH signing key. On a terminal
you can also pick one from ~/.ssh, or make a new one with a passphrase.`,
		Example: "  git pdca init\n  git pdca init --yes --key ~/.ssh/id_ed25519",
		Args:    cobra.NoArgs,
		RunE: a.run(func(ctx context.Context, _ []string) error {
			repo, err := a.openRepo(ctx)
			if err != nil {
				return err
			}
			if !yes && a.key == "" && !a.prompt().available() {
				return fault.Usagef("there is no terminal to ask on; pass --yes, and --key FILE to enrol a key")
			}
			run := &initRun{yes: yes || !a.prompt().available()}
			if run.Setup, err = setup.New(repo); err != nil {
				return err
			}
			if err := proposeGates(ctx, a, run); err != nil {
				return err
			}
			if err := enrol(ctx, a, run); err != nil {
				return err
			}
			for _, part := range parts {
				if err := part(ctx, run); err != nil {
					return err
				}
			}
			return finishInit(ctx, a, run)
		}),
	}
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "take the proposed gates, ask nothing, and make no key")
	cmd.Flags().StringVar(&a.key, "key", "", "enrol the SSH key in `file`")
	for _, part := range initParts() {
		parts = append(parts, part(a, cmd))
	}
	return cmd
}

func finishInit(ctx context.Context, a *app, run *initRun) error {
	committed, err := run.Commit(ctx, "Set up git pdca")
	if err == nil {
		err = run.NoteDefaultBranch(ctx)
	}
	if err != nil {
		return err
	}
	run.committed = committed
	for _, work := range run.after {
		if err == nil {
			err = work(ctx)
		}
	}
	pending, pendingErr := run.Pending()
	unpushed, workflowErr := run.Lacking(render.FileVerdictWorkflow)
	share, shareErr := run.ShareCommand(cmp.Or(pending, unpushed))
	result := &initResult{Files: slices.Sorted(maps.Keys(run.Files)), Committed: committed, Untested: run.untested}
	a.reply(result, func(p *printer) {
		for _, line := range run.said {
			p.line(line...)
		}
		if run.ConfigLeftOut {
			p.line(warn("!"), plain(" Your edits of "+record.FileConfig+" take effect once you commit them."))
		} else if !committed {
			p.line(dim("Nothing to commit: all of it was set up already."))
		}
		if pending != "" {
			p.line(warn("!"), plain(" The policy takes effect once this commit is on "+pending+"."))
		} else if unpushed != "" && committed {
			p.line(warn("!"), plain(" The workflows run once this commit is on "+unpushed+"."))
		}
		p.line()
		p.afterInit(cmp.Or(run.next, share))
	})
	return fault.Worst(err, errors.Join(pendingErr, workflowErr, shareErr))
}

func enrol(ctx context.Context, a *app, run *initRun) error {
	email, err := run.Repo.Identity(ctx)
	if err != nil {
		return err
	}
	name, err := keyToEnrol(a, run, email)
	if err != nil {
		return err
	}
	if name == "" {
		run.say(
			warn("!"),
			plain(" No key is enrolled, so you cannot sign off here yet: "),
			command("git pdca init --key FILE"),
		)
		return nil
	}
	key, err := sign.ReadKey(name)
	if err != nil {
		return err
	}
	signer, err := run.Enrol(sign.Signer{Name: email, Key: key.Public})
	if err != nil {
		return err
	}
	run.say(good("✓"), plain(" Signer "+signer.Name+": "), dim(signer.Fingerprint()))
	if key.File != "" {
		run.after = append(
			run.after,
			func(ctx context.Context) error { return run.Repo.SetConfig(ctx, setup.KeySigningKey, key.File) },
		)
	}
	return nil
}

// keyToEnrol returns "" for no key.
func keyToEnrol(a *app, run *initRun, email string) (string, error) {
	own, err := setup.OwnKeys(run.Repo)
	if err != nil {
		return "", err
	}
	switch {
	case a.key != "":
		return a.key, nil
	case len(own) > 0:
		return own[0], nil
	}
	listed, err := run.ListedKey()
	if err != nil {
		return "", err
	}
	if listed != "" || run.yes {
		return listed, nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("find your SSH keys: %w", err)
	}
	fresh := filepath.Join(home, ".ssh", "git-pdca")
	var options []huh.Option[string]
	for _, key := range sign.UsualKeys() {
		if key.Protected && key.File != "" {
			options = append(options, huh.NewOption("Use "+key.File, key.File))
		}
	}
	_, statErr := os.Stat(fresh)
	if statErr != nil {
		options = append(options, huh.NewOption("Make a new key, with a passphrase", fresh))
	}
	name, err := choose(
		a.prompt(),
		"Which SSH key signs your decisions?",
		append(options, huh.NewOption("None: I sign off on GitHub", ""))...)
	if err != nil {
		return "", err
	}
	if name != fresh || statErr == nil {
		return name, nil
	}
	passphrase, err := a.prompt().askSecret("Passphrase for the new key")
	if err != nil {
		return "", err
	}
	again, err := a.prompt().askSecret("The same passphrase again")
	if err != nil {
		return "", err
	}
	if again != passphrase {
		return "", fault.Heldf("the passphrases differ, so no key was made; run git pdca init again")
	}
	_, err = sign.Generate(fresh, email, passphrase)
	return fresh, err
}
