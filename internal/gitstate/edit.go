package gitstate

import (
	"bytes"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// Edit collects changes to a tree. The zero Edit changes nothing.
type Edit struct {
	entries map[string]Entry
	made    map[plumbing.Hash]rawObject
}

// Set puts an existing object at a path. The zero Entry deletes the path.
func (e *Edit) Set(file string, entry Entry) {
	if e.entries == nil {
		e.entries = map[string]Entry{}
	}
	e.entries[file] = entry
}

// Put writes files below dir as regular files. A nil value deletes one.
func (e *Edit) Put(dir string, files record.Files) {
	for name, data := range files {
		var entry Entry
		if data != nil {
			entry = Entry{Mode: record.ModeFile, ID: e.add(plumbing.BlobObject, data)}
		}
		e.Set(path.Join(dir, name), entry)
	}
}

// Apply makes the new side of each file of a change.
func (e *Edit) Apply(change record.Change) {
	for _, f := range change {
		e.Set(f.Path, Entry{Mode: f.NewMode, ID: f.New})
	}
}

func (e *Edit) add(kind plumbing.ObjectType, data []byte) record.ObjectID {
	if e.made == nil {
		e.made = map[plumbing.Hash]rawObject{}
	}
	hash := plumbing.ComputeHash(kind, data)
	e.made[hash] = rawObject{id: objectID(hash), kind: kind, data: data}
	return objectID(hash)
}

// editTree returns "" for a tree that ends up empty.
func (r *Repo) editTree(tree record.ObjectID, entries map[string]Entry, edit *Edit) (record.ObjectID, error) {
	t, err := r.tree(tree)
	if err != nil {
		return "", err
	}
	here, below := map[string]Entry{}, map[string]map[string]Entry{}
	for file, entry := range entries {
		dir, rest, nested := strings.Cut(file, "/")
		if dir == "" || dir == "." || dir == ".." || strings.EqualFold(dir, ".git") || strings.Contains(dir, "\x00") {
			return "", fmt.Errorf("%q cannot be a path in a tree", file)
		}
		if !nested {
			here[file] = entry
			continue
		}
		if below[dir] == nil {
			below[dir] = map[string]Entry{}
		}
		below[dir][rest] = entry
	}
	var kept []rawEntry
	was := map[string]Entry{}
	for raw := range t.all() {
		if _, set := here[string(raw.name())]; set || below[string(raw.name())] != nil {
			was[string(raw.name())] = raw.entry()
		} else {
			kept = append(kept, raw)
		}
	}
	for dir, nested := range below {
		start, replaced := here[dir]
		if !replaced {
			start = was[dir]
		}
		if replaced && start.ID != "" && !start.IsTree() {
			continue // A file takes the directory's place.
		}
		if start.ID != "" && !start.IsTree() {
			return "", fmt.Errorf("%q is a file where a directory is needed", dir)
		}
		id, err := r.editTree(start.ID, nested, edit)
		if err != nil {
			return "", err
		}
		here[dir] = Entry{Mode: ModeTree, ID: id}
	}
	for name, entry := range here {
		if entry.ID != "" {
			hash := plumbing.NewHash(string(entry.ID))
			kept = append(kept, append([]byte(string(entry.Mode)+" "+name+"\x00"), hash[:]...))
		}
	}
	if len(kept) == 0 {
		return "", nil
	}
	slices.SortFunc(kept, compareEntries)
	return edit.add(plumbing.TreeObject, slices.Concat(kept...)), nil
}

// WriteCommit stores a commit by the user's identity, signed if
// commit.gpgsign says so. It runs no hook and moves no ref.
func (r *Repo) WriteCommit(ctx context.Context, tree record.ObjectID, parents []record.ObjectID, message string) (Commit, error) {
	// Unlike `git commit`, commit-tree does not read commit.gpgsign.
	signed, err := r.ConfigBool("commit.gpgsign")
	if err != nil {
		return Commit{}, err
	}
	cmd := r.Command("commit-tree", string(tree))
	if signed {
		cmd.Argv = append(cmd.Argv, "-S")
	}
	c := Commit{Tree: tree, Parents: parents, Message: message}
	for _, p := range parents {
		cmd.Argv = append(cmd.Argv, "-p", string(p))
	}
	cmd.Stdin = strings.NewReader(message)
	out, err := Run(ctx, cmd)
	c.ID = record.ObjectID(bytes.TrimSpace(out))
	return c, err
}

// WriteScratchCommit stores a commit that no branch will hold, so it needs no
// identity and no signature.
func (r *Repo) WriteScratchCommit(ctx context.Context, tree record.ObjectID, parents ...record.ObjectID) (Commit, error) {
	cmd := r.Command("commit-tree", "-m", "scratch", string(tree))
	for _, p := range parents {
		cmd.Argv = append(cmd.Argv, "-p", string(p))
	}
	cmd.Env = slices.Concat(cmd.Env, []string{
		"GIT_AUTHOR_NAME=git pdca", "GIT_AUTHOR_EMAIL=pdca@invalid", "GIT_COMMITTER_NAME=git pdca", "GIT_COMMITTER_EMAIL=pdca@invalid",
	})
	out, err := Run(ctx, cmd)
	return Commit{ID: record.ObjectID(bytes.TrimSpace(out)), Tree: tree, Parents: parents}, err
}

// IsEmpty reports whether the edit changes nothing.
func (e *Edit) IsEmpty() bool { return len(e.entries) == 0 }
