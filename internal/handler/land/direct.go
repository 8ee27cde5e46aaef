package land

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/drive"
	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/render"
)

// landDirectly moves the target forward, here or on a plain remote. Either fails if the target has moved.
func (c *candidate) landDirectly(ctx context.Context) (*Landing, error) {
	if c.view.Loop.MergeBase.Tree != c.target.Tip.Tree {
		return nil, errTargetMoved // Landing the head's tree would undo the difference.
	}
	tip, err := c.newTip(ctx)
	if err != nil {
		return nil, err
	}
	if err := c.moveTarget(ctx, tip); err != nil {
		return nil, err
	}
	return c.landing(tip.ID, c.method()), c.reread()
}

func (c *candidate) moveTarget(ctx context.Context, tip gitstate.Commit) error {
	if !c.target.IsLocal() {
		return c.push(ctx, tip)
	}
	if err := c.Project.Repo.Advance(ctx, c.target, tip, keepNone); err != nil {
		return cmp.Or(c.requireSameTarget(ctx, c.target), err)
	}
	return nil
}

// newTip returns what the target's tip T becomes. By each method it has the tree of the tested head B:
//
//	T---A---B   rebase      T---S   squash      T-------M   merge
//	                                             \     /
//	                                              A---B
func (c *candidate) newTip(ctx context.Context) (gitstate.Commit, error) {
	l := c.view.Loop
	head, parent := l.Branch.Tip, c.target.Tip.ID
	if c.method() == forge.Rebase {
		return head, nil
	}
	if c.method() == forge.MergeCommit {
		message := fmt.Sprintf("Merge branch '%s'\n\n%s\n", l.Branch.Name, title(c.view))
		return l.Repo.WriteCommit(ctx, head.Tree, []record.ObjectID{parent, head.ID}, message)
	}
	commits, err := l.Repo.OwnCommits(ctx, parent, head.ID)
	if err != nil {
		return head, err
	}
	commits = slices.DeleteFunc(commits, func(own gitstate.Commit) bool { return drive.IsRecordCommit(own, l.ID) })
	if len(commits) == 0 {
		return l.Repo.WriteCommit(ctx, head.Tree, []record.ObjectID{parent}, squashSubject(c.view, nil)+"\n")
	}
	squashed := commits[0]
	if len(commits) > 1 {
		if squashed.Message, err = squashMessage(c.view, commits); err != nil {
			return head, err
		}
	}
	named, err := l.Assistants()
	if err != nil {
		return head, err
	}
	squashed.Message = withCredit(squashed.Message, record.Assistants(named, c.view.Snapshot.Bundle.Assistants()))
	return l.Repo.Recommit(ctx, squashed, head.Tree, parent)
}

func title(v *load.View) string {
	name := v.Loop.ID.Short()
	if v.Loop.ID.IsItem() {
		return "Add the documents and records of " + name
	}
	return cmp.Or(render.Line(v.Snapshot.Brief.Title), name)
}

// squashSubject is the loop's title. That follows no convention, so where the project has one
// the first commit's subject serves: it says whether the change is a fix or a feature, which we cannot.
func squashSubject(v *load.View, commits []gitstate.Commit) string {
	convention := v.Loop.Project.Config.Commits
	switch {
	case convention.Prefix == "":
		return title(v)
	case len(commits) > 0:
		return commits[0].Subject()
	}
	return convention.Subject("Add the records of " + v.Loop.ID.Short())
}

// squashMessage keeps the commits' messages and their further authors, since the branch is about to go.
func squashMessage(v *load.View, commits []gitstate.Commit) (string, error) {
	message := squashSubject(v, commits) + "\n"
	var authors []string
	for _, c := range commits {
		message += "\n* " + strings.TrimSpace(c.Message) + "\n"
		author, err := v.Loop.Repo.AuthorOf(c.ID)
		if err != nil {
			return "", err
		}
		trailer := fmt.Sprintf("Co-authored-by: %s <%s>\n", author.Name, author.Email)
		if !slices.Contains(authors, trailer) {
			authors = append(authors, trailer)
		}
	}
	if len(authors) > 1 {
		message += "\n" + strings.Join(authors[1:], "")
	}
	return message, nil
}
