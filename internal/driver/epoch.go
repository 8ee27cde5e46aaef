package driver

import (
	"context"
	"sync"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/sign"
)

// signerHistory is who could accept, over the life of the default branch.
type signerHistory struct {
	once   sync.Once
	epochs []signerEpoch
	err    error
}

// signerEpoch ends with a commit that changed the signers.
type signerEpoch struct {
	// tree is that commit's, so it has every loop that landed in the epoch.
	tree    record.ObjectID
	signers sign.Signers
}

// signersWhenLanded returns who could accept when a loop landed.
func (p *Project) signersWhenLanded(ctx context.Context, id record.LoopID) (sign.Signers, error) {
	h := &p.signerHistory
	if h.once.Do(func() { h.epochs, h.err = p.readEpochs(ctx) }); h.err != nil {
		return nil, h.err
	}
	for _, epoch := range h.epochs {
		if has, err := p.Has(epoch.tree, id); err != nil || has {
			return epoch.signers, err
		}
	}
	return p.Signers, nil
}

func (p *Project) readEpochs(ctx context.Context) ([]signerEpoch, error) {
	cache, tip := openCache[[]record.ObjectID](p, "signers"), p.Default.Tip.ID
	if !cache.has(string(tip)) {
		changes, err := p.Repo.Touching(ctx, tip, record.FileSigners)
		if err != nil {
			return nil, err
		}
		if cache.put(string(tip), changes); !p.Repo.Shallow {
			cache.save()
		}
	}
	var (
		epochs []signerEpoch
		before sign.Signers
	)
	for i, id := range cache.get(string(tip)) {
		c, err := p.Repo.Commit(id)
		if err != nil {
			return nil, err
		}
		after, err := p.readSigners(c.Tree)
		if err != nil && fault.KindOf(err) != fault.Usage { // A broken file listed nobody.
			return nil, err
		}
		if i == 0 {
			before = after // The loop that brought the first signers was judged by them.
		}
		epochs, before = append(epochs, signerEpoch{tree: c.Tree, signers: before}), after
	}
	return epochs, nil
}
