package history

import (
	"fmt"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// refusal is a rejection or a discontinue on a shared branch, which the walk's tip lacks.
type refusal struct {
	*record.Decision
	// start is the loop's first record on that branch. It tells loops of one name apart.
	start record.ObjectID
}

// decisionFiles lists the decisions that shared branches have added, by loop.
type decisionFiles map[record.LoopID][]gitstate.Addition

// addRefusals puts into a landed loop's snapshot the signed refusals that its landing went past.
//
//	o-------M       tip: M merges the accept A
//	 \     /
//	  o---A---R     origin's branch: R rejects it
//
// One that is later than a merge or a squash did not stand in its way, unless that is only now coming in.
func (w *walk) addRefusals(s *verdict.Snapshot, c candidate, then *policy, start record.ObjectID) error {
	refusals, err := w.refusalsOf(c.root, c.id)
	if len(refusals) == 0 {
		return err
	}
	head, err := w.Repo.Commit(c.head)
	if err != nil {
		return err
	}
	// After a fast-forward, no commit tells when the loop landed.
	isDated := !w.Incoming && len(head.Parents) > 0 && head.Parents[0] == c.base
	for _, r := range refusals {
		hash := r.Hash()
		landed := slices.ContainsFunc(s.Bundle.Decisions, func(d *record.Decision) bool { return d.Hash() == hash })
		if landed || r.start != start || r.Loop != c.id || isDated && r.At.After(head.Committed) {
			continue
		}
		signature := Verify(then.signers, []*record.Decision{r.Decision})[0]
		if !signature.Valid {
			if signature.Former, err = EverListed(w.ctx, w.Repo, c.base, r.Decision); err != nil {
				return err
			}
		}
		// Anyone may have a branch, so what no signer wrote there says nothing of the target.
		if signature.Valid || signature.Former {
			s.Bundle.Decisions, s.Signatures = append(s.Bundle.Decisions, r.Decision), append(s.Signatures, signature)
		}
	}
	return nil
}

// refusalsOf reads a loop's refusals that only shared branches have.
func (w *walk) refusalsOf(root string, id record.LoopID) ([]refusal, error) {
	files, err := w.decisionsElsewhere(root)
	if len(files[id]) == 0 {
		return nil, err
	}
	tip, err := w.Repo.Commit(w.tip)
	if err != nil {
		return nil, err
	}
	ours, err := w.Repo.Records(tip.Tree, id.Dir(root))
	if err != nil {
		return nil, err
	}
	var refusals []refusal
	for _, file := range files[id] {
		c, err := w.Repo.Commit(file.Commit)
		if err != nil {
			return nil, err
		}
		theirs, err := w.Repo.Records(c.Tree, id.Dir(root))
		if err != nil {
			return nil, err
		}
		_, name := recordOf(root, file.Path)
		read, err := w.Repo.Read(theirs, func(other string) bool { return other == name && theirs[name] != ours[name] })
		if err != nil {
			return nil, fmt.Errorf("read %s in %s: %w", file.Path, c.ID.Short(), err)
		}
		for _, d := range verdict.Refusals(record.ParseBundle(record.Files{name: read[name]}).Decisions) {
			refusals = append(refusals, refusal{Decision: d, start: theirs[record.FileGraphState]})
		}
	}
	return refusals, nil
}

// decisionsElsewhere asks git once for each root.
func (w *walk) decisionsElsewhere(root string) (decisionFiles, error) {
	if files, known := w.elsewhere[root]; known {
		return files, nil
	}
	added, err := w.Repo.AddedElsewhere(w.ctx, w.tip, root)
	if err != nil {
		return nil, err
	}
	files := decisionFiles{}
	for _, file := range added {
		if id, name := recordOf(root, file.Path); strings.HasPrefix(name, record.DirDecisions+"/") {
			files[id] = append(files[id], file)
		}
	}
	w.elsewhere[root] = files
	return files, nil
}

// refusalsDigest identifies the refusals elsewhere of the loops that some landings brought.
func (w *walk) refusalsDigest(landings []Landing) (record.Digest, error) {
	fields := record.NewFields("refusals")
	for _, l := range landings {
		if l.Loop == "" {
			continue
		}
		refusals, err := w.refusalsOf(l.Root, l.Loop)
		if err != nil {
			return "", err
		}
		for _, r := range refusals {
			fields = fields.Add(string(r.Hash()))
		}
	}
	return fields.Digest(), nil
}
