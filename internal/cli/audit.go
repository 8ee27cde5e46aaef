package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/handler/audit"
	"github.com/git-pdca/gh-pdca/internal/history"
	"github.com/git-pdca/gh-pdca/internal/ledger"
	"github.com/git-pdca/gh-pdca/internal/output"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

type auditResult struct {
	output.Result
	Commits []output.Commit `json:"commits"`
}

func auditCommand(a *app) *cobra.Command {
	return a.address.baseFlag(&cobra.Command{
		Use:     "audit [RANGE]",
		GroupID: groupLearn,
		Short:   "Say who accepted each commit of the default branch",
		Long: `List each first-parent commit of the default branch since the policy arrived,
or of RANGE, which is BASE..TIP, BASE.. or TIP. Each is judged by what it really
changed, and by the policy and the signers that the branch had just before:

  accepted   a listed person signed for exactly this content
  reported   it was approved on GitHub, for which only the ledger vouches
  exempt     it needed no loop
  forced     its loop was not accepted as it landed
  uncovered  it needed a loop, and has none

Exits 1 if a commit is forced or uncovered. It works in a bare repository too.`,
		Args: cobra.MaximumNArgs(1),
		RunE: a.run(func(ctx context.Context, args []string) error {
			repo, target, err := a.auditTarget(ctx)
			if err != nil {
				return err
			}
			commits, err := runAudit(ctx, repo, target, strings.Join(args, ""))
			if err != nil {
				return err
			}
			a.reply(&auditResult{Commits: commits}, func(p *printer) { p.audit(commits) })
			return audit.Err(commits)
		}),
	})
}

// auditTarget opens the repository, which may be bare, and finds the branch to audit.
func (a *app) auditTarget(ctx context.Context) (*gitstate.Repo, gitstate.Branch, error) {
	_, checkoutErr := a.openRepo(ctx)
	if checkoutErr == nil {
		p, err := a.project(ctx)
		if err != nil {
			return nil, gitstate.Branch{}, err
		}
		return p.Repo, p.Base, nil
	}
	repo, err := gitstate.OpenBare(ctx)
	if err != nil {
		return nil, gitstate.Branch{}, checkoutErr
	}
	a.closers = append(a.closers, repo.Close)
	target, err := repo.FindBranch(cmp.Or(a.address.base, repo.Branch), gitstate.Heads)
	if errors.Is(err, gitstate.ErrNotFound) {
		err = fault.Usagef("%w; name the branch with --base", err)
	}
	return repo, target, err
}

func runAudit(ctx context.Context, repo *gitstate.Repo, target gitstate.Branch, text string) ([]output.Commit, error) {
	span, err := audit.ParseRange(repo, text, target.Tip.ID)
	if err != nil {
		return nil, err
	}
	book, err := ledger.Open(repo)
	if err != nil {
		return nil, err
	}
	return audit.Run(ctx, history.Branch{Repo: repo, Name: target.Name, Ledger: book}, span)
}

func (p *printer) audit(commits []output.Commit) {
	if len(commits) == 0 {
		p.line(plain("No commit to audit."))
		return
	}
	rows := make([][]span, len(commits))
	for i, c := range commits {
		rows[i] = []span{plain(c.Commit.Short()), standingSpan(c.Standing), bold(c.Loop.Short()), plain(aboutCommit(c))}
	}
	p.table([]string{"COMMIT", "STANDING", "LOOP", "WHY"}, rows)
	var parts []string
	counts := audit.Count(commits)
	for _, standing := range verdict.Standings {
		if counts[standing] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[standing], standing))
		}
	}
	p.line()
	p.line(plain(phrase.Count(len(commits), "commit") + ": " + strings.Join(parts, ", ") + "."))
}

// uncovered mentions the commits that landed with no loop, if any did.
func (p *printer) uncovered(commits []record.ObjectID) {
	if len(commits) > 0 {
		text := fmt.Sprintf("%s landed with no loop, the latest %s. ", phrase.Count(len(commits), "uncovered commit"),
			commits[0].Short())
		p.line(warn(text), plain("See: "), command("git pdca audit"))
	}
}

func standingSpan(standing verdict.Standing) span {
	if standing.Passes() {
		return good(string(standing))
	}
	return bad(string(standing))
}

// aboutCommit says in a line who accepted a commit, or why nobody did.
func aboutCommit(c output.Commit) string {
	about := c.Reason
	if len(c.By) > 0 {
		about = "by " + strings.Join(c.By, ", ")
		for _, waiver := range c.WaivedReviews {
			about += fmt.Sprintf("; %s waived the review by %s", waiver.By, waiver.Role)
		}
		if c.Reverts != "" {
			about += "; it reverts " + c.Reverts.Short()
		}
	}
	if c.Subject != "" {
		about += fmt.Sprintf(" (%.50q)", c.Subject)
	}
	return about
}
