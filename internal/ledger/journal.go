package ledger

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// maxJournal bounds a plan's journal.
const maxJournal = 64 << 20

var newline = []byte("\n")

// Journal returns the lines of a plan's journal. Each writer's lines are in the order that it added them.
func (l *Ledger) Journal(slug string) ([][]byte, error) {
	data, err := l.readJournal(record.JournalFile(slug), l.tips...)
	if err != nil {
		return nil, err
	}
	return bytes.FieldsFunc(data, func(c rune) bool { return c == '\n' }), nil
}

// AppendJournal adds lines to a plan's journal in our copy. A journal is a set: a line
// that it has is not added again, so each must say what makes it unique.
func (l *Ledger) AppendJournal(ctx context.Context, slug string, lines ...[]byte) error {
	isInvalid := func(line []byte) bool { return len(line) == 0 || bytes.Contains(line, newline) }
	if !record.IsName(slug) || slices.ContainsFunc(lines, isInvalid) {
		return fmt.Errorf("cannot add to the journal %q: its name or a line is invalid", slug)
	}
	file := record.JournalFile(slug)
	return l.write(ctx, fmt.Sprintf("pdca(%s): journal", slug), func(edit *gitstate.Edit) error {
		data, err := l.readJournal(file, l.tips...)
		if err != nil {
			return err
		}
		edit.Put("", record.Files{file: unionOfLines(data, bytes.Join(lines, newline))})
		return nil
	})
}

// readJournal returns the union of what a journal holds in some commits.
func (l *Ledger) readJournal(file string, commits ...gitstate.Commit) ([]byte, error) {
	var union []byte
	for _, c := range commits {
		data, err := l.repo.ReadFile(c.Tree, file, maxJournal)
		if errors.Is(err, gitstate.ErrNotFound) {
			continue
		}
		if err != nil {
			return nil, err
		}
		if len(data) > maxJournal {
			return nil, fmt.Errorf("%s on %s is larger than %d MiB", file, record.LedgerBranch, maxJournal>>20)
		}
		union = unionOfLines(union, data)
	}
	return union, nil
}

// unionOfLines returns the lines of a, and then those of b that a lacks.
func unionOfLines(a, b []byte) []byte {
	union := make([]byte, 0, len(a)+len(b)+1)
	seen := map[string]bool{"": true}
	for line := range strings.SplitSeq(string(a)+"\n"+string(b), "\n") {
		if !seen[line] {
			seen[line] = true
			union = append(append(union, line...), '\n')
		}
	}
	return union
}
