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

// Journal returns the lines of a plan's journal. Each writer's lines are in the
// order that it added them.
func (l *Ledger) Journal(slug string) ([][]byte, error) {
	var all []byte
	for _, tip := range l.tips {
		data, err := l.journal(tip.Tree, record.JournalFile(slug))
		if err != nil {
			return nil, err
		}
		all = unionOfLines(all, data)
	}
	return bytes.FieldsFunc(all, func(c rune) bool { return c == '\n' }), nil
}

func (l *Ledger) journal(tree record.ObjectID, file string) ([]byte, error) {
	data, err := l.repo.ReadFile(tree, file, maxJournal)
	if errors.Is(err, gitstate.ErrNotFound) {
		return nil, nil
	} else if len(data) > maxJournal {
		return nil, fmt.Errorf("%s on %s is larger than %d MiB", file, record.LedgerBranch, maxJournal>>20)
	}
	return data, err
}

// AppendJournal adds lines to a plan's journal in our copy. A journal is a set: a line
// that it has is not added again, so each must say what makes it unique.
func (l *Ledger) AppendJournal(ctx context.Context, slug string, lines ...[]byte) error {
	if !record.IsName(slug) || slices.ContainsFunc(lines, func(line []byte) bool { return len(line) == 0 || bytes.Contains(line, []byte("\n")) }) {
		return fmt.Errorf("cannot add to the journal %q: its name or a line is invalid", slug)
	}
	return l.write(ctx, fmt.Sprintf("pdca(%s): journal", slug), func(tip gitstate.Commit, edit *gitstate.Edit) error {
		data, err := l.journal(tip.Tree, record.JournalFile(slug))
		edit.Put("", record.Files{record.JournalFile(slug): unionOfLines(data, bytes.Join(lines, []byte("\n")))})
		return err
	})
}

// unionOfLines returns the lines of a, and then those of b that a lacks.
func unionOfLines(a, b []byte) []byte {
	union, seen := make([]byte, 0, len(a)+len(b)+1), map[string]bool{"": true}
	for line := range strings.SplitSeq(string(a)+"\n"+string(b), "\n") {
		if !seen[line] {
			seen[line] = true
			union = append(append(union, line...), '\n')
		}
	}
	return union
}
