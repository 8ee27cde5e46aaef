package driver

import (
	"context"
	"sync"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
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

func (p *Project) epochs(ctx context.Context) ([]signerEpoch, error) {
	h := &p.signerHistory
	h.once.Do(func() { h.epochs, h.err = p.readEpochs(ctx) })
	return h.epochs, h.err
}

// arrival narrows down the epoch in which an item's loops landed. The zero arrival knows nothing.
type arrival struct {
	// absent counts the first epochs, which ended without the item's directory.
	absent int
	// whole is set if the next one ended with the directory as it is today.
	whole bool
}

// findArrivals reads each epoch's directory of items once, for all of them.
func (p *Project) findArrivals(ctx context.Context, dirs []itemDir) error {
	epochs, err := p.epochs(ctx)
	pending := make(map[string]*itemDir, len(dirs))
	for i := range dirs {
		dirs[i].arrival.absent, pending[dirs[i].name] = len(epochs), &dirs[i]
	}
	for n := 0; n < len(epochs) && len(pending) > 0 && err == nil; n++ {
		err = p.Repo.Walk(epochs[n].tree, p.Root(), func(name string, e gitstate.Entry) bool {
			if dir := pending[name]; dir != nil {
				dir.arrival = arrival{absent: n, whole: e.ID == dir.tree}
				delete(pending, name)
			}
			return false
		})
	}
	return err
}

// signersWhenLanded returns who could accept when a loop landed.
func (p *Project) signersWhenLanded(ctx context.Context, id record.LoopID, known arrival) (sign.Signers, error) {
	epochs, err := p.epochs(ctx)
	if err != nil {
		return nil, err
	}
	if known.whole {
		return epochs[known.absent].signers, nil
	}
	for _, epoch := range epochs[known.absent:] {
		if has, err := p.Has(epoch.tree, id); err != nil || has {
			return epoch.signers, err
		}
	}
	return p.Signers, nil
}

func (p *Project) readEpochs(ctx context.Context) ([]signerEpoch, error) {
	cache, tip := gitstate.OpenCache[[]record.ObjectID](p.Repo, "signers"), p.Default.Tip.ID
	if !cache.Has(string(tip)) {
		changes, err := p.Repo.Touching(ctx, tip, record.FileSigners)
		if err != nil {
			return nil, err
		}
		if cache.Put(string(tip), changes); !p.Repo.Shallow {
			cache.Save(string(tip))
		}
	}
	var (
		epochs []signerEpoch
		before sign.Signers
	)
	for i, id := range cache.Get(string(tip)) {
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
