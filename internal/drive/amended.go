package drive

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// CodeBetween returns what differs between two trees, but for what our record commits write.
func CodeBetween(l *load.Loop, from, to record.ObjectID) (record.Change, error) {
	diff, err := l.Repo.Diff(from, to)
	root := l.Project.Root()
	return slices.DeleteFunc(diff, func(f record.FileChange) bool {
		below, inRoot := strings.CutPrefix(f.Path, root+"/")
		_, name, _ := strings.Cut(below, "/")
		ofAnyLoop := strings.HasPrefix(name, record.LoopsDir+"/") || record.IsRecordFile(name)
		return l.IsRecord(f.Path) || inRoot && (ofAnyLoop || strings.HasPrefix(path.Base(below), "."))
	}), err
}

// HiddenCode returns the code of a commit that says it holds the loop's records, or that
// `git rebase --autosquash` would fold into one. It is empty for any other commit.
func HiddenCode(l *load.Loop, c gitstate.Commit) (record.Change, error) {
	if len(c.Parents) != 1 || !c.HasTrailer(recordTrailer(l.ID)) && fixesRecords(c, l.ID) == "" {
		return nil, nil
	}
	parent, err := l.Repo.Commit(c.Parents[0])
	if err != nil {
		return nil, err
	}
	return CodeBetween(l, parent.Tree, c.Tree)
}

// fixesRecords returns the mark by which autosquash would fold a commit into a record commit, or "".
func fixesRecords(c gitstate.Commit, id record.LoopID) string {
	for _, mark := range []string{"fixup! ", "squash! ", "amend! "} {
		target, marked := strings.CutPrefix(c.Subject(), mark)
		if marked && isRecordSubject(target, id) {
			return mark
		}
	}
	return ""
}

// freeCode moves code that was amended into a record commit to where the person meant it to go.
// The branch's tree stays as it is, and only commits that nobody else has are replaced.
//
//	A---R+x---B     becomes     A+x---R---B     or, if A is shared or another's,     A---x---R---B
func freeCode(ctx context.Context, l *load.Loop) error {
	line, err := lineFromHiddenCode(l)
	if len(line) == 0 {
		return err
	}
	private, err := l.Repo.Private(ctx, l.Branch, len(l.Commits)+len(line))
	if err != nil {
		return err
	}
	r := rewrite{l: l, private: private}
	for _, c := range line {
		if err := r.add(ctx, c); err != nil {
			return fmt.Errorf("move the code out of %s: %w", c.ID.Short(), err)
		}
	}
	if r.tip.ID == l.Branch.Tip.ID {
		return nil
	}
	if err := l.Repo.Advance(ctx, l.Branch, r.tip, l.IsRecord); err != nil {
		return err
	}
	const format = "code was amended into a commit of records, and is now in one of yours (the branch was at %s)"
	l.Project.Tell(load.Event{Loop: l.ID, Text: fmt.Sprintf(format, l.Branch.Tip.ID.Short())})
	return catchUp(ctx, l)
}

// lineFromHiddenCode returns the branch's own first-parent commits, oldest first, from the first that hides code.
func lineFromHiddenCode(l *load.Loop) ([]gitstate.Commit, error) {
	var line []gitstate.Commit
	length := 0
	for c := l.Branch.Tip; len(c.Parents) > 0 && slices.Contains(l.Commits, c.ID); {
		line = append(line, c)
		code, err := HiddenCode(l, c)
		if err != nil {
			return nil, err
		}
		if len(code) > 0 {
			length = len(line)
		}
		if c, err = l.Repo.Commit(c.Parents[0]); err != nil {
			return nil, err
		}
	}
	line = line[:length]
	slices.Reverse(line)
	return line, nil
}

// rewrite copies a line of commits, one after another.
type rewrite struct {
	l *load.Loop
	// private are the commits that may be replaced, with the copies made so far.
	private []record.ObjectID
	tip     gitstate.Commit
}

// add puts a commit on the tip, as one commit or as two.
func (r *rewrite) add(ctx context.Context, c gitstate.Commit) error {
	l := r.l
	code, err := HiddenCode(l, c)
	if err != nil {
		return err
	}
	if r.tip.ID == "" {
		if r.tip, err = l.Repo.Commit(c.Parents[0]); err != nil {
			return err
		}
	}
	shared := !slices.Contains(r.private, c.ID)
	switch {
	case shared && len(code) > 0:
		// A fixup has not been folded yet, and a rewritten subject hides nothing.
		if IsRecordCommit(c, l.ID) {
			const format = "code was amended into %s, a commit of records, which may have been pushed and so stays; " +
				"the code is checked like any other. To reword it: git rebase -i %[1]s~"
			l.Project.Tell(load.Event{Loop: l.ID, Text: fmt.Sprintf(format, c.ID.Short())})
		}
		r.tip = c
		return nil
	case len(code) == 0 && c.Parents[0] == r.tip.ID:
		r.tip = c
		return nil
	case len(code) == 0:
		return r.commit(ctx, c, c.Tree, append([]record.ObjectID{r.tip.ID}, c.Parents[1:]...)...)
	case IsRecordCommit(c, l.ID):
		return r.split(ctx, c, code)
	}
	if c.Message, err = r.ownMessage(c); err != nil {
		return err
	}
	return r.commit(ctx, c, c.Tree, r.tip.ID)
}

// split adds a record commit's code to the commit before it, if that is the same person's, and then its records.
func (r *rewrite) split(ctx context.Context, c gitstate.Commit, code record.Change) error {
	var edit gitstate.Edit
	edit.Apply(code)
	tree, err := r.l.Repo.WriteTree(ctx, r.tip.Tree, &edit)
	if err != nil {
		return err
	}
	like, parents := r.tip, r.tip.Parents
	amendable := slices.Contains(r.private, like.ID) && like.Author == c.Author && isPersons(like)
	if !amendable {
		like, parents = c, []record.ObjectID{r.tip.ID}
		like.Message = r.plainSubject() + "\n"
	}
	if err := r.commit(ctx, like, tree, parents...); err != nil {
		return err
	}
	if tree == c.Tree {
		return nil
	}
	return r.commit(ctx, c, c.Tree, r.tip.ID)
}

// ownMessage returns a person's message without what ties it to a record commit.
func (r *rewrite) ownMessage(c gitstate.Commit) (string, error) {
	message := strings.TrimRight(strings.Replace(c.Message, "\n"+recordTrailer(r.l.ID)+"\n", "\n", 1), "\n") + "\n"
	mark := fixesRecords(c, r.l.ID)
	if mark == "" {
		return message, nil
	}
	rest := strings.TrimPrefix(message, c.Subject())
	for before := r.tip; before.ID != r.l.MergeBase.ID && len(before.Parents) == 1; {
		if isPersons(before) {
			return mark + before.Subject() + rest, nil
		}
		var err error
		if before, err = r.l.Repo.Commit(before.Parents[0]); err != nil {
			return "", err
		}
	}
	return r.plainSubject() + rest, nil
}

func (r *rewrite) plainSubject() string {
	return r.l.Project.Config.Commits.Subject("Amend the change of " + r.l.ID.Short())
}

func (r *rewrite) commit(
	ctx context.Context,
	like gitstate.Commit,
	tree record.ObjectID,
	parents ...record.ObjectID,
) error {
	c, err := r.l.Repo.Recommit(ctx, like, tree, parents...)
	if err != nil {
		return err
	}
	c.Author = like.Author
	r.tip, r.private = c, append(r.private, c.ID)
	return nil
}

// isPersons reports whether a commit is no merge, and has none of the trailers of ours or a builder's.
func isPersons(c gitstate.Commit) bool {
	return len(c.Parents) == 1 && !strings.Contains(c.Message, "\nPdca-")
}
