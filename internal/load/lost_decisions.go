package load

import (
	"fmt"
	"path"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/sign"
)

// AuditDecisions holds the loop if its branch ever had a decision that the
// head lacks. Decisions are compared by what they say, so a formatter may pass
// over their files, and one that was edited can be put back.
//
//	base---A---B---head
//	       |   `-- deletes or edits it
//	       `-- adds a signed decision
//
// The problem names A, the newest commit that the decision can be restored from.
func (l *Loop) AuditDecisions() error {
	dir := l.Dir() + "/" + record.DirDecisions
	head, err := l.Repo.Lookup(l.Branch.Tip.Tree, dir)
	if err != nil {
		return err
	}
	seen := map[record.ObjectID]bool{head.ID: true}
	for _, id := range l.Commits {
		c, err := l.Repo.Commit(id)
		if err != nil {
			return err
		}
		then, err := l.Repo.Lookup(c.Tree, dir)
		if err != nil {
			return err
		}
		if !then.IsTree() || seen[then.ID] {
			continue
		}
		seen[then.ID] = true
		lost, err := lostSince(l, c.Tree, dir)
		if err != nil {
			return err
		}
		if lost != "" {
			l.Problems = append(l.Problems, describeLost(lost, id))
			break
		}
	}
	return nil
}

func describeLost(file string, from record.ObjectID) string {
	const format = "the decision %s was deleted or edited; restore it with git checkout %s -- %[1]s"
	return fmt.Sprintf(format, file, from.Short())
}

// lostSince names a signed decision that tree has in dir and the head does not.
func lostSince(l *Loop, tree record.ObjectID, dir string) (string, error) {
	diff, err := l.Repo.DiffIn(tree, l.Branch.Tip.Tree, dir)
	if err != nil {
		return "", err
	}
	var kept []record.Digest
	for _, f := range diff {
		if !l.Scope().IsRecord(f.Path, f.OldMode) {
			continue
		}
		was, err := signedHash(l, f.Old)
		if err != nil {
			return "", err
		}
		if was == "" {
			continue
		}
		if kept == nil {
			kept, err = signedAtHead(l)
			if err != nil {
				return "", err
			}
		}
		if !slices.Contains(kept, was) {
			return f.Path, nil
		}
	}
	return "", nil
}

// signedAtHead returns the signedHash of each decision that the head has.
func signedAtHead(l *Loop) ([]record.Digest, error) {
	records, err := l.Repo.Records(l.Branch.Tip.Tree, l.Dir())
	if err != nil {
		return nil, err
	}
	hashes := []record.Digest{}
	for name, blob := range records {
		if path.Dir(name) != record.DirDecisions {
			continue
		}
		hash, err := signedHash(l, blob)
		if err != nil {
			return nil, err
		}
		hashes = append(hashes, hash)
	}
	return hashes, nil
}

// signedHash returns "" unless the blob is a decision on this loop that a listed person signed.
// A refusal may be any key's, since it outlasts the listing of that key.
func signedHash(l *Loop, blob record.ObjectID) (record.Digest, error) {
	data, err := l.Repo.Blob(blob, record.MaxSize)
	if err != nil {
		return "", err
	}
	var d record.Decision
	readable := record.Decode(data, &d) == nil && d.Loop == l.ID
	signed := readable && (d.Token.Refuses() && sign.Intact(&d) || l.Project.Signers.Verify(&d) == nil)
	if !signed {
		return "", nil
	}
	return d.Hash(), nil
}
