package load

import (
	"context"
	"errors"
	"sync"

	"github.com/git-pdca/gh-pdca/internal/history"
	"github.com/git-pdca/gh-pdca/internal/ledger"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// listedHistory is the target's history as a listing last read it, with what that depended on.
type listedHistory struct {
	mu      sync.Mutex
	tip     record.ObjectID
	book    *ledger.Ledger
	listing *history.Listing
}

// Landings returns all that has landed on the target, for a listing. It may come from the cache.
func (p *Project) Landings(ctx context.Context) (*history.Listing, error) {
	book, err := p.Ledger()
	if err != nil {
		return nil, err
	}
	h := &p.listed
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.listing == nil || h.tip != p.Base.Tip.ID || h.book != book {
		h.tip, h.book = p.Base.Tip.ID, book
		h.listing, err = history.Branch{Repo: p.Repo, Name: p.Base.Name, Ledger: book}.List(ctx, h.tip)
	}
	return h.listing, err
}

// findLanding returns how a loop came onto its target, or nil if the commits do not show that.
func (l *Loop) findLanding(ctx context.Context) (*history.Landing, error) {
	p := l.Project
	if l.listed && l.Target.Tip.ID == p.Base.Tip.ID {
		listing, err := p.Landings(ctx)
		if err != nil {
			return nil, err
		}
		return listing.Of(l.ID), nil
	}
	book, err := p.Ledger()
	if err != nil {
		return nil, err
	}
	target := history.Branch{Repo: l.Repo, Name: l.Target.Name, Ledger: book}
	landing, err := target.Find(ctx, l.Target.Tip.ID, p.Root(), l.ID)
	if errors.Is(err, history.ErrShallow) {
		return nil, nil
	}
	return landing, err
}
