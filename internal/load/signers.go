package load

import (
	"context"
	"sync"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/sign"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// SignerEpoch is a stretch of the default branch with one list of signers. It
// ends with a commit that changed the list.
//
//	S1---A---S2---B---S3---C     each S changes the signers
//	     `----'   `----'   `-- judged by today's list
//	     S1's     S2's list
//
// S1 is an epoch of its own, and is judged by the list that it brings.
type SignerEpoch struct {
	// Tree is that commit's, so it has every loop that landed in the epoch.
	Tree    record.ObjectID
	signers sign.Signers
}

// signerHistory is who could accept, over the life of the default branch.
type signerHistory struct {
	once   sync.Once
	epochs []SignerEpoch
	err    error
}

// SignerEpochs lists the epochs, oldest first. Those who are listed today come after the last.
func (p *Project) SignerEpochs(ctx context.Context) ([]SignerEpoch, error) {
	h := &p.signerHistory
	h.once.Do(func() { h.epochs, h.err = readEpochs(ctx, p) })
	return h.epochs, h.err
}

func readEpochs(ctx context.Context, p *Project) ([]SignerEpoch, error) {
	cache, tip := gitstate.OpenCache[[]record.ObjectID](p.Repo, "signers"), p.Default.Tip.ID
	if !cache.Has(string(tip)) {
		changes, err := p.Repo.Touching(ctx, tip, record.FileSigners)
		if err != nil {
			return nil, err
		}
		cache.Put(string(tip), changes)
		if !p.Repo.Shallow {
			cache.Save(string(tip))
		}
	}
	var (
		epochs []SignerEpoch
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
		epochs, before = append(epochs, SignerEpoch{Tree: c.Tree, signers: before}), after
	}
	return epochs, nil
}

// Arrival narrows down the epoch in which an item's loops landed. The zero arrival knows nothing.
type Arrival struct {
	// Absent counts the first epochs, which ended without the item's directory.
	Absent int
	// Whole is set if the next one ended with the directory as it is today.
	Whole bool
}

// VerifyLanded checks a landed loop's decisions against those who could accept when it landed.
func (p *Project) VerifyLanded(
	ctx context.Context,
	id record.LoopID,
	known Arrival,
	decisions []*record.Decision,
) ([]verdict.Signature, error) {
	signers, err := signersWhenLanded(ctx, p, id, known)
	if err != nil {
		return nil, err
	}
	return verify(signers, decisions), nil
}

// signersWhenLanded returns who could accept when a loop landed.
func signersWhenLanded(ctx context.Context, p *Project, id record.LoopID, known Arrival) (sign.Signers, error) {
	epochs, err := p.SignerEpochs(ctx)
	if err != nil {
		return nil, err
	}
	if known.Whole {
		return epochs[known.Absent].signers, nil
	}
	for _, epoch := range epochs[known.Absent:] {
		has, err := p.Has(epoch.Tree, id)
		if err != nil {
			return nil, err
		}
		if has {
			return epoch.signers, nil
		}
	}
	return p.Signers, nil
}

// verifyItem checks a work item's decisions. An item can outlast the people who
// approved it, so it also takes a signer who was listed when a decision reached the default branch.
func verifyItem(ctx context.Context, v *View) error {
	l, s := v.Loop, v.Snapshot
	s.Signatures = verify(l.Project.Signers, s.Bundle.Decisions)
	if err := readFetched(ctx, v); err != nil {
		return err
	}
	for i, d := range s.Bundle.Decisions {
		if s.Signed(i) {
			continue
		}
		epochs, err := l.Project.SignerEpochs(ctx)
		if err != nil {
			return err
		}
		for _, epoch := range epochs {
			then, err := l.Repo.Lookup(epoch.Tree, l.Dir()+"/"+d.File)
			if err != nil {
				return err
			}
			if then.ID != "" && then.ID == v.Records[d.File] {
				s.Signatures[i] = signatureOf(epoch.signers, d)
				break
			}
		}
	}
	return markFormerSigners(ctx, v)
}

// verify checks decisions against one list of signers.
func verify(signers sign.Signers, decisions []*record.Decision) []verdict.Signature {
	signatures := make([]verdict.Signature, len(decisions))
	for i, d := range decisions {
		signatures[i] = signatureOf(signers, d)
	}
	return signatures
}

func signatureOf(signers sign.Signers, d *record.Decision) verdict.Signature {
	if err := signers.Verify(d); err != nil {
		return verdict.Signature{Flaw: err.Error()}
	}
	return verdict.Signature{Valid: true, Key: sign.KeyOf(d)}
}
