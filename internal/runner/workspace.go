package runner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/roles"
	"github.com/git-pdca/gh-pdca/internal/workspace"
)

const (
	// maxInlineDiff bounds the diff in a prompt, and maxDiff the one in a file.
	maxInlineDiff = 128 << 10
	maxDiff       = 16 << 20
)

// Workspace is the directory that one role works in.
type Workspace struct {
	Dir string
	// throwaway says that nothing done in Dir is kept.
	throwaway bool
	// hidden lists what the role must not read, and readable the exceptions.
	hidden, readable []string
	// checkout is the user's own, which has the scripts that are not committed.
	checkout string
	// unapproved lists the scripts that are committed, but not on the default branch.
	unapproved []string
	// diff is the change that Dir holds, if it has one.
	diff    roles.Input
	reset   func(context.Context) error
	release func() error
}

// Release gives a throwaway back to its pool. A worktree stays with whoever leased it.
func (w *Workspace) Release() error {
	if !w.throwaway {
		return nil
	}
	return w.release()
}

// pools is the directory that holds the pooled directory dir and all others, of every repository.
func pools(dir string) string { return filepath.Dir(filepath.Dir(dir)) }

// Build is the builder's workspace: a worktree whose files are the tree start.
func Build(repo *gitstate.Repo, w *workspace.Worktree, start record.ObjectID) *Workspace {
	return &Workspace{
		Dir: w.Top, checkout: repo.Top, hidden: []string{pools(w.Top)},
		reset: func(ctx context.Context) error { return w.Restore(ctx, start) },
	}
}

// Subject is what a role other than the builder is to look at.
type Subject struct {
	// Root is the project's directory of records. Of the work items in it only Item's documents are shown.
	Root string
	Item record.LoopID
	// Base is a tree, and Change what is laid over it.
	Base   record.ObjectID
	Change record.Change
	// Documents are laid into the base, by their paths.
	Documents record.Files
	// Policy is the tree that the scripts of Argvs, the runners' commands, are taken from.
	Policy record.ObjectID
	Argvs  [][]string
}

// Exhibit is a Subject without all that a reviewer must not get.
type Exhibit struct {
	// Withheld lists the changed files that are not shown as changed.
	Withheld []string

	repo             *gitstate.Repo
	base, head       record.ObjectID
	hidden, readable []string
	unapproved       []string
}

// NewExhibit leaves out every record, and each instruction, hook or script of
// the change's that would steer its own review.
func NewExhibit(ctx context.Context, repo *gitstate.Repo, s Subject) (*Exhibit, error) {
	x := &Exhibit{repo: repo}
	var base, head gitstate.Edit
	scripts, err := x.scripts(s)
	if err = errors.Join(err, dropRecords(repo, s, &base)); err != nil {
		return nil, err
	}
	base.Put("", s.Documents)
	for file, entry := range scripts {
		base.Set(file, entry)
	}
	for _, f := range s.Change {
		entry := gitstate.Entry{Mode: f.NewMode, ID: f.New}
		switch script, pinned := scripts[f.Path]; {
		case pinned && script != entry, instructsAgents(f.Path), record.IsAnyRecord(s.Root, f.Path):
			x.Withheld = append(x.Withheld, f.Path)
		case pinned:
			// The change brings in the policy itself.
			base.Set(f.Path, gitstate.Entry{Mode: f.OldMode, ID: f.Old})
			fallthrough
		default:
			head.Set(f.Path, entry)
		}
	}
	if x.base, err = repo.WriteTree(ctx, s.Base, &base); err != nil {
		return nil, err
	}
	if x.head, err = repo.WriteTree(ctx, x.base, &head); err != nil {
		return nil, err
	}
	checkouts, err := repo.Checkouts(ctx)
	x.hidden = []string{repo.CommonDir}
	for _, dir := range checkouts {
		x.hidden = append(x.hidden, filepath.Join(dir, s.Root))
	}
	return x, err
}

// scripts returns the policy's copy of each file of the repository that a
// runner may start. It is the zero Entry for one that only the branch has.
func (x *Exhibit) scripts(s Subject) (map[string]gitstate.Entry, error) {
	scripts := map[string]gitstate.Entry{}
	for _, argv := range s.Argvs {
		files := namedFiles(argv)
		// An interpreter that we do not know is taken to run its first operand.
		words := slices.DeleteFunc(slices.Clone(argv), func(word string) bool { return strings.HasPrefix(word, "-") })
		operand := ""
		if len(words) > 1 && !isRelative(words[0]) {
			operand = path.Clean(words[1])
		}
		for _, word := range words[:min(len(words), 2)] {
			if info, err := os.Stat(word); filepath.IsAbs(word) && err == nil && info.Mode().IsRegular() {
				x.readable = append(x.readable, word)
				if file, err := filepath.Rel(x.repo.Top, word); err == nil {
					files = append(files, filepath.ToSlash(file))
				}
			}
		}
		for _, file := range append(files, operand) {
			if !filepath.IsLocal(file) {
				continue
			}
			approved, err := x.repo.Lookup(s.Policy, file)
			inBase, baseErr := x.repo.Lookup(s.Base, file)
			if err = errors.Join(err, baseErr); err != nil {
				return nil, err
			}
			committed := inBase.ID != "" && !inBase.IsTree() || slices.ContainsFunc(s.Change, func(f record.FileChange) bool { return f.Path == file })
			switch {
			case approved.IsTree():
			case approved.ID != "":
				scripts[file] = approved
			case committed && slices.Contains(files, file):
				scripts[file], x.unapproved = approved, append(x.unapproved, file)
			}
		}
	}
	return scripts, nil
}

// dropRecords deletes whole each work item that the change has nothing to do
// with, which takes one look however many loops it holds.
func dropRecords(repo *gitstate.Repo, s Subject, edit *gitstate.Edit) error {
	concerned := map[string]bool{string(s.Item): true}
	for _, f := range s.Change {
		if rest, ok := strings.CutPrefix(f.Path, s.Root+"/"); ok {
			item, _, _ := strings.Cut(rest, "/")
			concerned[item] = true
		}
	}
	items := map[string]bool{}
	err := repo.Walk(s.Base, s.Root, func(name string, e gitstate.Entry) bool {
		item, rest, _ := strings.Cut(name, "/")
		if !concerned[item] {
			if rest == record.LoopsDir || rest == record.FileGraphState {
				items[item] = true
			}
			return rest == ""
		}
		if file := s.Root + "/" + name; !e.IsTree() && record.IsAnyRecord(s.Root, file) {
			edit.Set(file, gitstate.Entry{})
		}
		return true
	})
	for item := range items {
		edit.Set(s.Root+"/"+item, gitstate.Entry{})
	}
	return err
}

// instructsAgents reports whether an agent would take a file as its orders or its set-up.
func instructsAgents(file string) bool {
	names := []string{"CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", "AGENTS.override.md", "GEMINI.md", ".mcp.json", ".geminiignore", ".cursorrules"}
	dirs := []string{".claude", ".codex", ".gemini", ".agents", ".cursor", roles.InputDir}
	// In the root, another letter case is the same file on macOS and Windows.
	isName := func(name string) bool { return path.Base(file) == name || strings.EqualFold(file, name) }
	isDir := func(part string) bool { return slices.Contains(dirs, part) }
	return slices.ContainsFunc(names, isName) || slices.ContainsFunc(strings.Split(strings.ToLower(file), "/"), isDir)
}

// Open returns a writable throwaway repository that holds the exhibit.
func (x *Exhibit) Open(ctx context.Context) (*Workspace, error) {
	t, err := workspace.TakeThrowaway(ctx, x.repo, x.base, x.head)
	if err != nil {
		return nil, err
	}
	w := &Workspace{
		Dir: t.Dir, checkout: x.repo.Top, unapproved: x.unapproved, throwaway: true, reset: t.Reset, release: t.Release,
		hidden: slices.Concat(x.hidden, []string{pools(t.Dir)}), readable: slices.Concat(x.readable, []string{t.Objects}),
	}
	if x.base == x.head && len(x.Withheld) == 0 {
		return w, nil
	}
	patch, err := t.Patch(ctx, maxDiff)
	if err != nil {
		return nil, errors.Join(err, t.Release())
	}
	w.diff = x.describe(patch)
	return w, nil
}

func (x *Exhibit) describe(patch []byte) roles.Input {
	const file = "change.diff"
	text := fmt.Sprintf("This checkout is a throwaway copy: HEAD has the change, and the branch base does not. The diff is also in %s/%s.\n", roles.InputDir, file)
	if len(x.Withheld) > 0 {
		text += fmt.Sprintf("The change also edits %d files that could steer you. They are withheld, and a person reviews them.\n", len(x.Withheld))
	}
	if len(patch) > maxInlineDiff {
		text += "The diff is too long to give here in full. Read the rest from that file or with git before you answer.\n"
	}
	text += "\n" + strings.ToValidUTF8(string(patch[:min(len(patch), maxInlineDiff)]), "\uFFFD")
	return roles.Input{Text: text, Files: record.Files{file: patch}}
}
