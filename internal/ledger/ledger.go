// Package ledger keeps what all clones of a repository share outside its branches of work. The ledger branch
// holds the reports of loops, the journals of plans and the Act log; refs on origin hold the leases on loops.
package ledger

import (
	"errors"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// Ledger is a repository's ledger as this clone had it when it was opened or last written: the union of
// our copy and the remote's. Only Sync, Fetch and Push use the network. Its readers are safe for
// concurrent use, but not beside a write through the same Ledger; separate Ledgers may write at once.
type Ledger struct {
	repo *gitstate.Repo
	// remote is a name or a URL, and ours and theirs are the refs of the two copies.
	remote, ours, theirs string
	tips                 []gitstate.Commit
}

// Open opens a repository's own ledger.
func Open(r *gitstate.Repo) (*Ledger, error) {
	l := &Ledger{
		repo: r, remote: gitstate.OriginName,
		ours: gitstate.Heads + record.LedgerBranch, theirs: gitstate.Origin + record.LedgerBranch,
	}
	return l, l.load()
}

// OpenAt opens the ledger of another repository, at a URL or a remote's name. Both copies are kept in r.
func OpenAt(r *gitstate.Repo, remote string) (*Ledger, error) {
	refs := "refs/pdca/ledgers/" + record.NewFields("remote").Add(remote).Digest().Short()
	l := &Ledger{repo: r, remote: remote, ours: refs + "/ours", theirs: refs + "/theirs"}
	return l, l.load()
}

// Shared returns the ledger as every clone has it: the remote's copy alone,
// or ours in a repository that has no remote. It is for reading.
func (l *Ledger) Shared() (*Ledger, error) {
	url, err := l.repo.Config("remote." + l.remote + ".url")
	if err != nil {
		return nil, err
	}
	shared := *l
	if url == "" {
		return &shared, nil
	}
	shared.ours = l.theirs
	return &shared, shared.load()
}

// Commits lists the commits that are read: none if the clone has no ledger,
// and two while our copy and the remote's differ.
func (l *Ledger) Commits() []record.ObjectID {
	ids := make([]record.ObjectID, len(l.tips))
	for i, c := range l.tips {
		ids[i] = c.ID
	}
	return ids
}

func (l *Ledger) load() error {
	ours, theirs, err := l.copies()
	if err != nil {
		return err
	}
	l.tips = nil
	if theirs.ID != "" {
		l.tips = append(l.tips, theirs)
	}
	if ours.ID != "" && ours.ID != theirs.ID {
		l.tips = append(l.tips, ours)
	}
	return nil
}

// copies returns the tips of both copies as they are now. One that does not exist is the zero Commit.
func (l *Ledger) copies() (ours, theirs gitstate.Commit, err error) {
	theirs, theirErr := l.tip(l.theirs)
	ours, ourErr := l.tip(l.ours)
	return ours, theirs, errors.Join(theirErr, ourErr)
}

func (l *Ledger) tip(ref string) (gitstate.Commit, error) {
	c, err := l.repo.Resolve(ref)
	if errors.Is(err, gitstate.ErrNotFound) {
		return gitstate.Commit{}, nil
	}
	return c, err
}

// list maps the names in a directory of either copy to their objects.
func (l *Ledger) list(dir string) (map[string]record.ObjectID, error) {
	entries := map[string]record.ObjectID{}
	for _, tip := range l.tips {
		err := l.repo.Walk(tip.Tree, dir, func(name string, e gitstate.Entry) bool {
			entries[name] = e.ID
			return false
		})
		if err != nil {
			return nil, err
		}
	}
	return entries, nil
}

// walkAll is the repository's WalkAll, over a directory of both copies.
func (l *Ledger) walkAll(dir string, visit func(file string, e gitstate.Entry) bool) error {
	var roots []record.ObjectID
	for _, tip := range l.tips {
		root, err := l.repo.Lookup(tip.Tree, dir)
		if err != nil {
			return err
		}
		if root.IsTree() {
			roots = append(roots, root.ID)
		}
	}
	return l.repo.WalkAll(slices.Compact(roots), func(_ int, file string, e gitstate.Entry) bool {
		return visit(file, e)
	})
}
