package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/git-pdca/gh-pdca/internal/handler/setup"
	"github.com/git-pdca/gh-pdca/internal/output"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/sign"
)

type signersResult struct {
	output.Result
	Signers []signerResult `json:"signers"`
}

type signerResult struct {
	Name        string `json:"name"`
	Type        string `json:"type"`
	Fingerprint string `json:"fingerprint"`
}

func describeSigners(signers ...sign.Signer) *signersResult {
	data := &signersResult{Signers: []signerResult{}}
	for _, s := range signers {
		data.Signers = append(
			data.Signers,
			signerResult{Name: s.Name, Type: s.Key.Type(), Fingerprint: s.Fingerprint()},
		)
	}
	return data
}

func signersCommand(a *app) *cobra.Command {
	return parent(
		&cobra.Command{Use: "signers", GroupID: groupSetup, Short: "Manage who may accept a change"},
		signersAddCommand(a),
		signersListCommand(a),
		signersRemoveCommand(a),
	)
}

func signersAddCommand(a *app) *cobra.Command {
	var name string
	cmd := &cobra.Command{
		Use:   "add KEY",
		Short: "Commit a person's SSH public key to " + record.FileSigners,
		Long: `Commit a person's SSH public key to .pdca/signers on this branch. The key
counts once that commit is on the default branch, so a change cannot bring its own signer.`,
		Example: "  git pdca signers add ~/.ssh/id_ed25519.pub\n" +
			"  git pdca signers add colleague.pub --name colleague@example.com",
		Args: cobra.ExactArgs(1),
		RunE: a.run(func(ctx context.Context, args []string) error {
			repo, err := a.openRepo(ctx)
			if err != nil {
				return err
			}
			policy, err := setup.New(repo)
			if err != nil {
				return err
			}
			signer, err := policy.AddSigner(ctx, name, args[0])
			if err != nil {
				return err
			}
			pending, err := policy.Pending()
			a.reply(describeSigners(signer), func(p *printer) {
				p.line(good("✓"), plain(" Signer "+signer.Name+": "), dim(signer.Fingerprint()))
				if pending != "" {
					p.line(warn("!"), plain(" The key counts once this commit is on "+pending+"."))
				}
			})
			return err
		}),
	}
	cmd.Flags().StringVar(&name, "name", "",
		"the person's `email` (default: the key's comment if that is one, else yours for a key of your own)")
	return cmd
}

func signersRemoveCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "remove WHO",
		Short: "Commit " + record.FileSigners + " without a person, or without one key",
		Long: `Commit .pdca/signers on this branch without a person's keys. WHO is their name,
or one key's fingerprint or file. Once that commit is on the default branch,
their accepts of open loops no longer count. What has landed stays accepted.`,
		Example: "  git pdca signers remove colleague@example.com\n  git pdca signers remove lost-laptop.pub",
		Args:    cobra.ExactArgs(1),
		RunE: a.run(func(ctx context.Context, args []string) error {
			repo, err := a.openRepo(ctx)
			if err != nil {
				return err
			}
			policy, err := setup.New(repo)
			if err != nil {
				return err
			}
			removed, left, err := policy.RemoveSigner(ctx, args[0])
			if err != nil {
				return err
			}
			unmet, err := policy.UnmetBy(left)
			if err != nil {
				return err
			}
			pending, err := policy.Pending()
			a.reply(describeSigners(removed...), func(p *printer) {
				for _, signer := range removed {
					p.line(good("✓"), plain(" Removed "+signer.Name+": "), dim(signer.Fingerprint()))
				}
				if len(left) == 0 {
					p.line(warn("!"), plain(" No signer is left, so only an approval on GitHub can accept a change."))
				} else if len(unmet) > 0 {
					for _, rule := range unmet {
						p.line(warn("!"), plain(" The signers who are left cannot meet "+rule+"."))
					}
					p.line(plain("  Unless GitHub supplies them, add a signer or edit [approval] in this change."))
				}
				if pending != "" {
					p.line(warn("!"), plain(" They can still sign until this commit is on "+pending+"."))
				}
			})
			return err
		}),
	}
}

func signersListCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "list",
		Short: "List the signers on the default branch",
		Args:  cobra.NoArgs,
		RunE: a.run(func(ctx context.Context, _ []string) error {
			p, err := a.project(ctx)
			if err != nil {
				return err
			}
			data := describeSigners(p.Signers...)
			a.reply(data, func(p *printer) {
				if len(data.Signers) == 0 {
					p.line(plain("No signers. Add one: "), command("git pdca signers add KEY.pub"))
					return
				}
				var rows [][]span
				for _, s := range data.Signers {
					rows = append(rows, []span{bold(s.Name), plain(s.Type), plain(s.Fingerprint)})
				}
				p.table([]string{"NAME", "TYPE", "FINGERPRINT"}, rows)
			})
			return nil
		}),
	}
}
