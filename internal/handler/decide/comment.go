package decide

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/git-pdca/gh-pdca/internal/diff"
	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// maxCommentedFile bounds a file whose lines can be commented on.
const maxCommentedFile = 16 << 20

// quoted returns comments with the code that the loop's commits have at their places.
// Whatever code they came with is dropped.
func quoted(v *load.View, comments []record.Comment) ([]record.Comment, error) {
	var all []record.Comment
	for _, c := range comments {
		text := strings.ReplaceAll(tidy(c.Text), "\r\n", "\n")
		all = append(all, record.Comment{Location: c.Location, Side: c.Side, Text: text})
	}
	if err := record.CheckComments(all); err != nil {
		return nil, fault.Usagef("%w", err)
	}
	for i := range all {
		if err := quote(v, &all[i]); err != nil {
			return nil, err
		}
	}
	return all, nil
}

func quote(v *load.View, c *record.Comment) error {
	l := v.Loop
	if !utf8.ValidString(c.Path) {
		return fault.Usagef("the name %q is not UTF-8, so a record cannot hold it; use the reason instead", c.Path)
	}
	file, err := fileAt(l, c.Path, c.Side)
	if err != nil {
		return err
	}
	if file.ID == "" && c.Line == 0 && c.Side == record.After {
		// A file that the change deletes can be commented on as a whole.
		c.Side = record.Before
		return quote(v, c)
	}
	if file.ID == "" && c.Side == record.Before {
		if file, err = beforeRename(v, c.Path); err != nil {
			return err
		}
	}
	switch {
	case file.ID == "" && c.Line > 0 && c.Side == record.Before:
		return fault.Usagef("cannot comment on %s as it was: there was no such file before the change", c.Where())
	case file.ID == "":
		return fault.Usagef("cannot comment on %s: %s has no such file", c.Where(), l.ID.Short())
	case c.Line == 0:
		return nil
	case file.Mode == record.ModeSubmodule:
		return fault.Usagef("cannot comment on %s: a submodule has no lines; comment on all of it", c.Where())
	}
	data, err := l.Repo.Blob(file.ID, maxCommentedFile)
	if err != nil {
		return fmt.Errorf("read %s for a comment: %w", c.Path, err)
	}
	binary, err := isBinary(l, *c, string(data))
	if err != nil {
		return err
	}
	if len(data) > maxCommentedFile || binary {
		return fault.Usagef("cannot comment on %s: the file is binary or too large; comment on all of it", c.Where())
	}
	lines := slices.Collect(strings.Lines(string(data)))
	if c.Line > len(lines) {
		return fault.Usagef("cannot comment on %s: as committed, the file ends at line %d", c.Where(), len(lines))
	}
	c.Quote(lines, c.Line-1)
	return nil
}

// isBinary reports whether a sheet has no lines for a comment's file, whose content is given for the comment's side.
func isBinary(l *load.Loop, c record.Comment, content string) (bool, error) {
	if content == "" || !diff.IsBinary("", content) {
		return false, nil
	}
	side := record.Before
	if c.Side == record.Before {
		side = record.After
	}
	file, err := fileAt(l, c.Path, side)
	if err != nil {
		return false, err
	}
	if file.ID == "" || file.Mode == record.ModeSubmodule {
		return true, nil
	}
	other, err := l.Repo.Blob(file.ID, maxCommentedFile)
	if err != nil {
		return false, fmt.Errorf("read the other version of %s: %w", c.Path, err)
	}
	return diff.IsBinary(string(other), content), nil
}

// fileAt returns a file on one side of the loop's change, or the zero Entry if that side has none.
func fileAt(l *load.Loop, path string, side record.Side) (gitstate.Entry, error) {
	tree := l.Tree()
	if side == record.Before {
		tree = l.MergeBase.Tree
	}
	entry, err := l.Repo.Lookup(tree, path)
	if err != nil {
		return gitstate.Entry{}, fmt.Errorf("look for %s: %w", path, err)
	}
	if entry.IsTree() {
		return gitstate.Entry{}, nil
	}
	return entry, nil
}

// beforeRename returns the file that the change renamed to a path, or the zero Entry.
// A comment on one of its removed lines has today's path, as the diff shows it.
func beforeRename(v *load.View, path string) (gitstate.Entry, error) {
	// A rename is a file that goes and one that comes.
	ends := slices.DeleteFunc(slices.Clone(v.Snapshot.Change), func(f record.FileChange) bool {
		return f.Old != "" && f.New != ""
	})
	ids, contents := diff.Blobs(ends), diff.Contents{}
	err := v.Loop.Repo.Blobs(ids, diff.MaxFileSize, func(i int, data []byte) { contents[ids[i]] = string(data) })
	if err != nil {
		return gitstate.Entry{}, fmt.Errorf("look for the old name of %s: %w", path, err)
	}
	for _, f := range diff.Compare(ends, contents) {
		if f.Path == path && f.OldPath != "" {
			return fileAt(v.Loop, f.OldPath, record.Before)
		}
	}
	return gitstate.Entry{}, nil
}
