package gitstate

import (
	"bytes"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/proc"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// Layer is the difference between two trees.
type Layer struct{ From, To record.ObjectID }

// ConflictError says that a layer does not apply.
type ConflictError struct {
	// Layer is its place in the list.
	Layer int
	Files []string
}

func (e *ConflictError) Error() string { return "a conflict in " + strings.Join(e.Files, ", ") }

// Overlay lays each layer in turn over a commit's tree, as cherry-pick would,
// and touches no index, file or ref. Layers that share no file cost one git
// process between them.
func (r *Repo) Overlay(ctx context.Context, onto Commit, layers ...Layer) (record.ObjectID, error) {
	o := &overlay{repo: r, tree: onto.Tree, dirs: map[string]bool{}}
	for i, layer := range layers {
		change, err := r.Diff(layer.From, layer.To)
		if err != nil {
			return "", err
		}
		if fits, err := o.fits(change); err != nil {
			return "", err
		} else if fits {
			o.edit.Apply(change)
			continue
		}
		if onto.Tree, err = r.WriteTree(ctx, o.tree, &o.edit); err != nil {
			return "", err
		}
		merged, conflicts, err := r.mergeTrees(ctx, onto, layer)
		if err != nil {
			return "", err
		} else if conflicts != nil {
			return "", &ConflictError{Layer: i, Files: conflicts}
		}
		o = &overlay{repo: r, tree: merged, dirs: map[string]bool{}}
	}
	return r.WriteTree(ctx, o.tree, &o.edit)
}

// overlay is a tree with edits that are not written yet.
type overlay struct {
	repo *Repo
	tree record.ObjectID
	edit Edit
	// dirs are those that the edits need.
	dirs map[string]bool
}

func (o *overlay) at(file string) (Entry, error) {
	if entry, ok := o.edit.entries[file]; ok {
		return entry, nil
	}
	return o.repo.Lookup(o.tree, file)
}

// fits reports whether a change applies without a look inside any file.
func (o *overlay) fits(change record.Change) (bool, error) {
	for _, f := range change {
		now, err := o.at(f.Path)
		if err != nil || o.dirs[f.Path] || now != (Entry{Mode: f.OldMode, ID: f.Old}) && now != (Entry{Mode: f.NewMode, ID: f.New}) {
			return false, err
		}
		for dir := path.Dir(f.Path); dir != "." && !o.dirs[dir]; dir = path.Dir(dir) {
			if entry, err := o.at(dir); err != nil || entry.ID != "" && !entry.IsTree() {
				return false, err
			}
			o.dirs[dir] = true
		}
	}
	return true, nil
}

func (r *Repo) mergeTrees(ctx context.Context, onto Commit, layer Layer) (tree record.ObjectID, conflicts []string, err error) {
	// Before git 2.40, merge-tree takes its base only from history.
	commits := [3]Commit{}
	for i, tree := range []record.ObjectID{layer.From, onto.Tree, layer.To} {
		parent := commits[0].ID
		if i == 0 {
			parent = onto.ID
		}
		if commits[i], err = r.WriteScratchCommit(ctx, tree, parent); err != nil {
			return "", nil, err
		}
	}
	out, err := r.Git(ctx, "-c", "merge.directoryRenames=false", "merge-tree", "--write-tree", "--name-only", "--no-messages", "-z",
		string(commits[1].ID), string(commits[2].ID))
	fields := splitNUL(out)
	if len(fields) == 0 || err != nil && proc.ExitCode(err) != 1 {
		return "", nil, fmt.Errorf("merge two trees: %w", err)
	}
	if err != nil {
		conflicts = fields[1:]
	}
	return record.ObjectID(fields[0]), conflicts, nil
}

// Recommit stores a commit with another's message and author.
func (r *Repo) Recommit(ctx context.Context, like Commit, tree, parent record.ObjectID) (Commit, error) {
	obj, err := r.objects.named(string(like.ID))
	if err != nil {
		return Commit{}, err
	}
	_, author, _ := strings.Cut(string(obj.data), "\nauthor ")
	author, _, _ = strings.Cut(author, "\n")
	name, rest, _ := strings.Cut(author, "<")
	email, date, _ := strings.Cut(rest, "> ")
	as := *r
	as.env = slices.Concat(r.env, []string{"GIT_AUTHOR_NAME=" + name, "GIT_AUTHOR_EMAIL=" + email, "GIT_AUTHOR_DATE=@" + date})
	return as.WriteCommit(ctx, tree, []record.ObjectID{parent}, like.Message)
}

// OwnCommits lists the commits that head has and base lacks, parents first and without merges.
func (r *Repo) OwnCommits(ctx context.Context, base, head record.ObjectID) ([]Commit, error) {
	out, err := r.Git(ctx, "rev-list", "--reverse", "--topo-order", "--no-merges", string(head), "^"+string(base), "--")
	if err != nil {
		return nil, err
	}
	ids := objectIDs(lines(out))
	commits, trees := make([]Commit, len(ids)), make([]record.ObjectID, len(ids))
	err = r.objects.fetch(ids)
	for i := 0; i < len(ids) && err == nil; i++ {
		commits[i], err = r.Commit(ids[i])
		trees[i] = commits[i].Tree
	}
	if err != nil {
		return nil, err
	}
	return commits, r.objects.fetch(trees) // Each caller compares them.
}

// Independent drops each commit that another of them holds, and keeps the order.
func (r *Repo) Independent(ctx context.Context, ids []record.ObjectID) ([]record.ObjectID, error) {
	args := []string{"merge-base", "--independent"}
	for _, id := range ids {
		args = append(args, string(id))
	}
	out, err := r.Git(ctx, args...)
	var kept []record.ObjectID
	for _, id := range ids {
		if bytes.Contains(out, []byte(id)) && !slices.Contains(kept, id) {
			kept = append(kept, id)
		}
	}
	return kept, err
}
