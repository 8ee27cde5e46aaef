package compare

import (
	"bytes"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/git-pdca/gh-pdca/internal/diff"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/replay/lines"
)

// maxRevealed bounds a file that is searched for hidden characters.
const maxRevealed = 32 << 20

// Reveal makes a comparison fit for a person's eyes, and no longer for git apply. If a changed text has characters
// that are invisible, reorder a line or control a terminal, both trees get copies with stand-ins such as <U+202E>.
// The files are changed and not git's output, so the pager and every diff tool work as usual.
func (c *Comparison) Reveal(ctx context.Context, repo *gitstate.Repo) error {
	var (
		ids   []record.ObjectID
		paths []string
	)
	for _, f := range c.Change {
		for _, e := range []gitstate.Entry{{Mode: f.OldMode, ID: f.Old}, {Mode: f.NewMode, ID: f.New}} {
			if e.ID != "" && e.Mode != record.ModeSubmodule {
				ids, paths = append(ids, e.ID), append(paths, f.Path)
			}
		}
	}
	if c.Since == nil { // That has fetched its own, and origin lacks those that it made.
		if err := repo.FetchBlobs(ctx, ids); err != nil {
			return fmt.Errorf("fetch the changed files: %w", err)
		}
	}
	copies, hides := map[record.ObjectID][]byte{}, false
	var tooLarge []string
	err := repo.Blobs(ids, maxRevealed, func(i int, data []byte) {
		switch {
		case !lines.IsText(data):
		case len(data) > maxRevealed:
			tooLarge = append(tooLarge, paths[i])
		default:
			text, hidden := withStandIns(data)
			if !bytes.Equal(text, data) {
				copies[ids[i]], hides = text, hides || hidden
			}
		}
	})
	if err != nil {
		return fmt.Errorf("read the changed files: %w", err)
	}
	if len(tooLarge) > 0 {
		c.Notes = append(
			c.Notes,
			"too large to search for invisible characters: "+phrase.List(slices.Compact(tooLarge)),
		)
	}
	if !hides {
		return nil
	}
	return c.replace(ctx, repo, copies)
}

// replace puts copies in the place of blobs, on both sides.
func (c *Comparison) replace(ctx context.Context, repo *gitstate.Repo, copies map[record.ObjectID][]byte) (err error) {
	var from, to gitstate.Edit
	put := func(edit *gitstate.Edit, file string, mode record.Mode, id record.ObjectID) {
		if text, copied := copies[id]; copied {
			edit.Put(path.Dir(file), record.Files{path.Base(file): text})
			edit.Set(file, gitstate.Entry{Mode: mode, ID: gitstate.BlobID(text)})
		}
	}
	for _, f := range c.Change {
		put(&from, f.Path, f.OldMode, f.Old)
		put(&to, f.Path, f.NewMode, f.New)
	}
	if c.From, err = repo.WriteTree(ctx, c.From, &from); err != nil {
		return fmt.Errorf("store the files with stand-ins: %w", err)
	}
	if c.To, err = repo.WriteTree(ctx, c.To, &to); err != nil {
		return fmt.Errorf("store the files with stand-ins: %w", err)
	}
	return nil
}

// withStandIns returns a text with its hidden characters spelt out, and whether it had any.
// Line ends stay, and so do bytes that are not UTF-8, which a textconv may be there to read.
// What only looks like a stand-in is spelt otherwise, so that two different texts never come out the same.
func withStandIns(data []byte) (text []byte, hidden bool) {
	text = make([]byte, 0, len(data))
	for line := range strings.Lines(strings.ReplaceAll(string(data), "<U+", "<U+003C>U+")) {
		body := strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
		if !strings.HasSuffix(line, "\n") {
			body = line
		}
		for rest := body; rest != ""; {
			valid := validPrefix(rest)
			for _, span := range diff.Visible(valid) {
				text, hidden = append(text, span.Text...), hidden || span.Escape
			}
			next := min(len(valid)+1, len(rest))
			text, rest = append(text, rest[len(valid):next]...), rest[next:]
		}
		text = append(text, line[len(body):]...)
	}
	return text, hidden
}

// validPrefix returns s up to its first byte that is not UTF-8.
func validPrefix(s string) string {
	for i, r := range s {
		if r == utf8.RuneError && !strings.HasPrefix(s[i:], string(utf8.RuneError)) {
			return s[:i]
		}
	}
	return s
}
