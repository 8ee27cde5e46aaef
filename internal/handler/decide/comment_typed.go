package decide

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/suggest"
)

// ParseComment reads PATH:LINE:TEXT, as typed in the directory dir. Both the path and the text may
// hold colons, so it takes the first reading that names one of the loop's files. A negative line
// counts in the file as it was, and so does any line of a file that the change deletes.
func ParseComment(v *load.View, dir, typed string) (record.Comment, error) {
	candidates := readings(typed)
	if len(candidates) == 0 {
		return record.Comment{}, fault.Usagef(
			"the comment %q is not PATH:LINE:TEXT, or PATH::TEXT for a whole file", typed)
	}
	for _, c := range candidates {
		var err error
		c.Path, err = fromTop(v.Loop.Repo.Top, dir, c.Path)
		if err != nil {
			return c, err
		}
		now, nowErr := fileAt(v.Loop, c.Path, record.After)
		before, beforeErr := fileAt(v.Loop, c.Path, record.Before)
		if err := errors.Join(nowErr, beforeErr); err != nil {
			return c, err
		}
		if now.ID != "" {
			return c, nil
		}
		if before.ID != "" {
			c.Side = record.Before
			return c, nil
		}
	}
	return record.Comment{}, noSuchFile(v, dir, candidates[0].Path)
}

// readings returns each way to split a text at ":LINE:" or "::", the shortest path first.
func readings(typed string) []record.Comment {
	var all []record.Comment
	for i := 1; i < len(typed); i++ {
		if typed[i] != ':' {
			continue
		}
		digits, text, closed := strings.Cut(typed[i+1:], ":")
		if !closed {
			continue
		}
		line, err := strconv.ParseInt(cmp.Or(digits, "0"), 10, 32)
		if err != nil {
			continue // The colon is part of the path or the text.
		}
		c := record.Comment{Location: record.Location{Path: typed[:i], Line: int(max(line, -line))}, Text: text}
		if strings.HasPrefix(digits, "-") {
			c.Side = record.Before
		}
		all = append(all, c)
	}
	return all
}

// fromTop turns a path that was typed in dir into one from the top of the checkout.
func fromTop(top, dir, path string) (string, error) {
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	relative, err := filepath.Rel(top, path)
	if err != nil {
		return "", fmt.Errorf("find %s in the repository: %w", path, err)
	}
	return filepath.ToSlash(relative), nil
}

// noSuchFile says that a path names no file, and offers the changed files as they would be typed in dir.
func noSuchFile(v *load.View, dir, path string) error {
	var changed []string
	for _, file := range v.Snapshot.Change.Paths() {
		fromHere, err := filepath.Rel(dir, v.Loop.Repo.Path(file))
		if err != nil {
			return fmt.Errorf("find %s from %s: %w", file, dir, err)
		}
		if file == path {
			return fault.Usagef("cannot comment on %s: from this directory, that file is %s", path, fromHere)
		}
		changed = append(changed, fromHere)
	}
	return fault.Usagef("cannot comment on %s: %s has no such file%s", path, v.Loop.ID.Short(),
		suggest.Hint(path, changed))
}
