package ledger

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// ActLog returns the entries of the Act log, oldest first.
func (l *Ledger) ActLog() ([]*record.ActEntry, error) {
	listing, err := l.list(record.DirAct)
	if err != nil {
		return nil, err
	}
	files, err := l.repo.Read(listing, nil)
	if err != nil {
		return nil, err
	}
	var log []*record.ActEntry
	for _, name := range slices.Sorted(maps.Keys(files)) {
		entry := &record.ActEntry{}
		if err := record.Decode(files[name], entry); err != nil {
			return nil, fmt.Errorf("cannot read %s/%s on %s: %w", record.DirAct, name, record.LedgerBranch, err)
		}
		log = append(log, entry)
	}
	return log, nil
}

// AddToActLog adds an entry to our copy.
func (l *Ledger) AddToActLog(ctx context.Context, entry *record.ActEntry) error {
	data, err := record.Encode(entry)
	if err != nil {
		return err
	}
	return l.write(ctx, "pdca: act, "+string(entry.Kind), func(edit *gitstate.Edit) error {
		earlier, err := l.list(record.DirAct)
		if err != nil {
			return err
		}
		// The digest keeps apart the entries that two clones number alike.
		digest := record.NewFields("act").Add(string(data)).Digest()
		edit.Put(record.DirAct, record.Files{fmt.Sprintf("%06d-%s.json", len(earlier)+1, digest.Short()): data})
		return nil
	})
}
