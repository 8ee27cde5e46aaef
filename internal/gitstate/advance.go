package gitstate

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/git-pdca/gh-pdca/internal/atomicfile"
	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// ErrMoved means that someone else committed to the branch in the meantime.
var ErrMoved = errors.New("the branch moved while git pdca worked on it; run the command again")

// Advance moves a local branch from its Tip to a commit, and brings along the
// index and files of the checkout that has it. The user's edits are kept: an
// edited file that keep selects stays as it is, and any other edited file that
// the commit changes is a refusal. So is an untracked or ignored file in the
// way, and an operation that RequireIdle finds.
//
// The branches in create are made in the same transaction: all move, or none.
//
// The checkout moves before the ref, so a kill in between leaves the new files
// staged, never staged for deletion. Recover finishes the move.
//
//	note the move ---> move the index and files ---> move the refs ---> delete the note
func (r *Repo) Advance(ctx context.Context, b Branch, to Commit, keep func(file string) bool, create ...Branch) error {
	now, err := r.Resolve(b.Ref)
	if err != nil && !errors.Is(err, ErrNotFound) {
		return err
	}
	if now.ID != b.Tip.ID {
		return fault.Heldf("%w", ErrMoved)
	}
	if err := r.RequireIdle(ctx, b.Name); err != nil {
		return err
	}
	m := move{ref: b.Ref, from: b.Tip.ID, to: to.ID, create: create}
	why, _, _ := strings.Cut(to.Message, "\n")
	checkout, err := r.CheckoutOf(ctx, b.Name)
	if err != nil {
		return err
	}
	if checkout == nil {
		return r.moveRefs(ctx, m, why)
	}

	note := r.pendingMoveFile(b.Ref)
	mover := fileMover{repo: checkout, keep: keep, resuming: exists(note)}
	if err := atomicfile.WritePrivate(note, m.encode()); err != nil {
		return err
	}
	err = mover.move(ctx, b.Tip.Tree, to.Tree)
	if err != nil {
		if fault.KindOf(err) == fault.Held {
			return errors.Join(err, os.Remove(note)) // A refusal leaves nothing to finish.
		}
		return err
	}
	if err := r.moveRefs(ctx, m, why); err != nil {
		return err
	}
	return os.Remove(note)
}

// Recover finishes an Advance of the branch that was cut short, and returns
// the branch as it is now. The caller holds the lock of the branch's loop.
func (r *Repo) Recover(ctx context.Context, b Branch, keep func(file string) bool) (Branch, error) {
	note := r.pendingMoveFile(b.Ref)
	data, err := os.ReadFile(note)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return b, fmt.Errorf("look for an unfinished move of %s: %w", b.Name, err)
	}
	m, pending := decodeMove(b.Ref, data)
	if pending {
		awaitUnlock(filepath.Join(r.CommonDir, b.Ref))
	}
	b.Tip, err = r.Resolve(b.Ref)
	if err != nil {
		return b, err
	}
	if !pending {
		return b, nil
	}

	to, err := r.Resolve(string(m.to))
	outdated := b.Tip.ID != m.from || errors.Is(err, ErrNotFound)
	if outdated {
		return b, os.Remove(note)
	}
	if err != nil {
		return b, err
	}
	// A git that outlived the killed run may finish the same move first. So what counts is where the branch ends up.
	advanceErr := r.Advance(ctx, b, to, keep, m.create...)
	now, err := r.Resolve(b.Ref)
	if err != nil {
		return b, errors.Join(advanceErr, err)
	}
	if now.ID != to.ID {
		return b, advanceErr
	}
	b.Tip = now
	return b, nil
}

// move is one transaction of refs.
type move struct {
	ref      string
	from, to record.ObjectID
	create   []Branch
}

// pendingMoveFile is where a move of a ref is noted while it is under way.
func (r *Repo) pendingMoveFile(ref string) string {
	return filepath.Join(r.StateDir(), "moves", record.NewFields("ref").Add(ref).Digest().Short())
}

// encode writes "<from> <to>", and then " <ref> <commit>" for each branch to create.
func (m move) encode() []byte {
	data := fmt.Appendf(nil, "%s %s", m.from, m.to)
	for _, b := range m.create {
		data = fmt.Appendf(data, " %s %s", b.Ref, b.Tip.ID)
	}
	return data
}

func decodeMove(ref string, data []byte) (m move, ok bool) {
	fields := strings.Fields(string(data))
	if len(fields) < 2 {
		return move{}, false
	}
	m = move{ref: ref, from: record.ObjectID(fields[0]), to: record.ObjectID(fields[1])}
	for rest := fields[2:]; len(rest) >= 2; rest = rest[2:] {
		m.create = append(m.create, Branch{Ref: rest[0], Tip: Commit{ID: record.ObjectID(rest[1])}})
	}
	return m, true
}

// moveRefs moves all of a move's refs, or none.
func (r *Repo) moveRefs(ctx context.Context, m move, why string) error {
	if len(m.create) == 0 {
		return r.UpdateRef(ctx, m.ref, m.from, m.to, why)
	}
	commands := fmt.Appendf(nil, "start\nupdate %s %s %s\n", m.ref, m.to, m.from)
	for _, b := range m.create {
		commands = fmt.Appendf(commands, "create %s %s\n", b.Ref, b.Tip.ID)
	}
	// Without the last line, git would apply a list that a kill cut short.
	return r.Git.Write(ctx, append(commands, "commit\n"...), "update-ref", "-m", why, "--stdin")
}

// awaitUnlock gives another git, such as an editor's, a moment to finish with a file.
func awaitUnlock(file string) {
	for range 200 {
		if _, err := os.Lstat(file + ".lock"); err != nil {
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
}
