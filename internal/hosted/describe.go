package hosted

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/intake"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/newloop"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// useDescription gives a pull request with no loop one whose brief is its
// description. If that cannot be a brief, Pull.NoBrief says why.
func useDescription(ctx context.Context, l *load.Loop) error {
	p, pr := l.Project, l.Pull.Pull
	req := describedLoop(l)
	files, brief, err := req.Bundle(p.Base.Name)
	l.Pull.NoBrief = err
	filled := func(f record.Field) bool { return brief.Get(f) != "" }
	if files == nil || !slices.ContainsFunc(verdict.DescribedFields(), filled) {
		return nil
	}
	// Anyone can open a pull request from one of our branches, whose runs get secrets.
	if brief.Acceptance != "" && !pr.FromFork() {
		can, err := l.Pull.Forge.CanWrite(ctx, pr.User.Login)
		if err != nil {
			return err
		}
		if !can {
			l.Pull.NoBrief = fmt.Errorf("only someone with write permission may give %s, which is a command, "+
				"for a branch of this repository", record.FieldAcceptance)
			return nil
		}
	}
	for _, tree := range []record.ObjectID{p.Base.Tip.Tree, p.Head.Tip.Tree} {
		spent, err := p.Has(tree, req.ID)
		if err != nil {
			return err
		}
		if spent {
			l.Pull.NoBrief = fmt.Errorf("the id %s is spent", req.ID.Short())
			return nil
		}
	}
	// The same pull request always gives the same bundle.
	state := &record.GraphState{Loop: req.ID, Graph: record.PRLoop, Started: pr.CreatedAt}
	if err := files.Put(record.FileGraphState, state); err != nil {
		return err
	}
	l.Subject, l.ID, l.Pull.Described, l.Branch.Ref = verdict.OpenLoop, req.ID, true, pr.Ref
	var edit gitstate.Edit
	edit.Put(l.Dir(), files)
	return addScratchCommit(ctx, l, &edit)
}

// botBrief stands in for the description of an exempt author, who is an app as a rule and writes no brief.
const botBrief = `# An exempt author's change

This brief was drafted by git pdca. The change touches what judges changes, so a person must accept it.

- **Defect:** What the pull request updates is out of date.
- **Success criterion:** The gates pass with the update.
- **Scope:** The files that the pull request changes.
`

// describedLoop returns the loop that a pull request's description stands for.
func describedLoop(l *load.Loop) newloop.Request {
	pr := *l.Pull.Pull
	isAuthor := func(login string) bool { return strings.EqualFold(login, pr.User.Login) }
	if slices.ContainsFunc(l.Project.Config.Exempt.Authors, isAuthor) {
		brief, _ := intake.Brief([]byte(pr.Body), "") // What is no brief has no field.
		if slices.ContainsFunc(verdict.DescribedFields(), func(f record.Field) bool { return brief.Get(f) == "" }) {
			pr.Body = botBrief
		}
	}
	return newloop.FromPull(&pr, "")
}
