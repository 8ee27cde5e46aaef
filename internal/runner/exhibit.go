package runner

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/agent"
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

	repo *gitstate.Repo
	// base and head are the trees that the reviewer gets.
	base, head record.ObjectID
	// followUp is nil for a first review.
	followUp *followUp
	// These three become the Workspace's.
	hidden, readable, unapproved []string
}

// NewExhibit leaves out every record, and each instruction, hook or script of
// the change's that would steer its own review.
func NewExhibit(ctx context.Context, repo *gitstate.Repo, s Subject) (*Exhibit, error) {
	x := &Exhibit{repo: repo}
	scripts, err := x.pinScripts(s)
	if err != nil {
		return nil, fmt.Errorf("find the runners' scripts: %w", err)
	}
	var base, head gitstate.Edit
	if err := dropRecords(repo, s, &base); err != nil {
		return nil, fmt.Errorf("leave the records out of the review: %w", err)
	}
	base.Put("", s.Documents)
	for file, entry := range scripts {
		base.Set(file, entry)
	}
	for _, f := range s.Change {
		entry := gitstate.Entry{Mode: f.NewMode, ID: f.New}
		script, pinned := scripts[f.Path]
		if pinned && script != entry || steersAgents(f.Path) || record.IsAnyRecord(s.Root, f.Path) {
			x.Withheld = append(x.Withheld, f.Path)
			continue
		}
		if pinned {
			// The change makes the script what the policy already has, so it can be shown as a change.
			base.Set(f.Path, gitstate.Entry{Mode: f.OldMode, ID: f.Old})
		}
		head.Set(f.Path, entry)
	}
	x.base, err = repo.WriteTree(ctx, s.Base, &base)
	if err != nil {
		return nil, fmt.Errorf("write the review's base: %w", err)
	}
	x.head, err = repo.WriteTree(ctx, x.base, &head)
	if err != nil {
		return nil, fmt.Errorf("write the review's change: %w", err)
	}

	// The records are also in the repository's objects, and in each of its checkouts.
	checkouts, err := repo.Checkouts(ctx)
	if err != nil {
		return nil, fmt.Errorf("list the checkouts: %w", err)
	}
	x.hidden = []string{repo.CommonDir}
	for _, dir := range checkouts {
		x.hidden = append(x.hidden, filepath.Join(dir, s.Root))
	}
	return x, nil
}

// pinScripts returns the policy's copy of each file of the repository that a
// runner may start. It is the zero Entry for one that only the branch has.
func (x *Exhibit) pinScripts(s Subject) (map[string]gitstate.Entry, error) {
	scripts := map[string]gitstate.Entry{}
	for _, argv := range s.Argvs {
		named := namedFiles(argv)
		words := leadingWords(argv)
		for _, word := range words {
			if !filepath.IsAbs(word) || !isRegularFile(word) {
				continue
			}
			x.readable = append(x.readable, word)
			if file, err := filepath.Rel(x.repo.Top, word); err == nil {
				named = append(named, filepath.ToSlash(file))
			}
		}
		candidates := slices.Clone(named)
		// An interpreter that we do not know is taken to run its first operand.
		if len(words) == 2 && !isRelative(words[0]) {
			candidates = append(candidates, path.Clean(words[1]))
		}
		for _, file := range candidates {
			if !filepath.IsLocal(file) {
				continue
			}
			approved, err := x.repo.Lookup(s.Policy, file)
			if err != nil {
				return nil, err
			}
			committed, err := s.hasFile(x.repo, file)
			if err != nil {
				return nil, err
			}
			switch {
			case approved.IsTree():
				// A directory is no script.
			case approved.ID != "":
				scripts[file] = approved
			case committed && slices.Contains(named, file):
				scripts[file] = gitstate.Entry{}
				x.unapproved = append(x.unapproved, file)
			}
		}
	}
	return scripts, nil
}

// leadingWords returns a command's program and its first operand, if it has one.
func leadingWords(argv []string) []string {
	words := slices.DeleteFunc(slices.Clone(argv), func(word string) bool { return strings.HasPrefix(word, "-") })
	return words[:min(len(words), 2)]
}

func isRegularFile(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.Mode().IsRegular()
}

// hasFile reports whether the base has a file, or the change touches it.
func (s Subject) hasFile(repo *gitstate.Repo, file string) (bool, error) {
	entry, err := repo.Lookup(s.Base, file)
	if err != nil {
		return false, err
	}
	changed := slices.ContainsFunc(s.Change, func(f record.FileChange) bool { return f.Path == file })
	return changed || entry.ID != "" && !entry.IsTree(), nil
}

// dropRecords deletes the base's records. A work item that the change has
// nothing to do with is deleted whole, which takes one look however many loops
// it holds. Of the others, the documents stay.
func dropRecords(repo *gitstate.Repo, s Subject, edit *gitstate.Edit) error {
	concerned := map[string]bool{string(s.Item): true}
	for _, f := range s.Change {
		if rest, ok := strings.CutPrefix(f.Path, s.Root+"/"); ok {
			item, _, _ := strings.Cut(rest, "/")
			concerned[item] = true
		}
	}
	otherItems := map[string]bool{}
	err := repo.Walk(s.Base, s.Root, func(name string, e gitstate.Entry) (descend bool) {
		item, rest, _ := strings.Cut(name, "/")
		if !concerned[item] {
			// Only these entries tell a work item from a directory of the user's own.
			if rest == record.LoopsDir || rest == record.FileGraphState {
				otherItems[item] = true
			}
			return rest == ""
		}
		file := s.Root + "/" + name
		if !e.IsTree() && record.IsAnyRecord(s.Root, file) {
			edit.Set(file, gitstate.Entry{})
		}
		return true
	})
	if err != nil {
		return err
	}
	for item := range otherItems {
		edit.Set(s.Root+"/"+item, gitstate.Entry{})
	}
	return nil
}

// steersAgents reports whether an agent would take a file as its orders or its set-up.
func steersAgents(file string) bool {
	// We do not drive Cursor, but a command may.
	names, dirs := []string{".cursorrules"}, []string{".cursor", roles.InputDir}
	for _, vendor := range agent.All() {
		names = append(names, vendor.InstructionFiles...)
		dirs = append(dirs, vendor.ConfigDirs...)
	}
	for _, name := range names {
		// In the root, another letter case is the same file on macOS and Windows.
		if path.Base(file) == name || strings.EqualFold(file, name) {
			return true
		}
	}
	parts := strings.Split(strings.ToLower(file), "/")
	return slices.ContainsFunc(parts, func(part string) bool { return slices.Contains(dirs, part) })
}

// Open returns a writable throwaway repository that holds the exhibit.
func (x *Exhibit) Open(ctx context.Context) (*Workspace, error) {
	t, err := workspace.TakeThrowaway(ctx, x.repo, x.base, x.head)
	if err != nil {
		return nil, fmt.Errorf("make a throwaway repository: %w", err)
	}
	w := &Workspace{
		Dir:        t.Dir,
		throwaway:  true,
		hidden:     slices.Concat(x.hidden, []string{pools(t.Dir)}),
		readable:   slices.Concat(x.readable, []string{t.Objects}),
		checkout:   x.repo.Top,
		unapproved: x.unapproved,
		reset:      t.Reset,
		release:    t.Release,
	}
	if x.base == x.head && len(x.Withheld) == 0 {
		return w, nil
	}
	from := x.base
	if x.followUp != nil {
		from = x.followUp.seen
	}
	patch, err := t.Patch(ctx, from, maxDiff)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("make the review's diff: %w", err), t.Release())
	}
	w.diff = x.diffInput(patch)
	return w, nil
}

// diffInput presents the change to a reviewer.
func (x *Exhibit) diffInput(patch []byte) roles.Input {
	const file = "change.diff"
	text := "This checkout is a throwaway copy: HEAD has the change, and the branch base does not. " +
		"The diff is also in " + roles.InputDir + "/" + file + ".\n"
	if x.followUp != nil {
		text += x.followUp.instructions()
	}
	if len(x.Withheld) > 0 {
		text += fmt.Sprintf("The change also edits %d files that could steer you. "+
			"They are withheld, and a person reviews them.\n", len(x.Withheld))
	}
	if bytes.Contains(patch, []byte("\nBinary files ")) {
		text += fmt.Sprintf("The diff shows a text file of more than %d MiB as binary. "+
			"Read the change to one with git diff base -- FILE.\n", workspace.MaxDiffedFile>>20)
	}
	if len(patch) > maxInlineDiff {
		text += "The diff is too long to give here in full. " +
			"Read the rest from that file or with git before you answer.\n"
	}
	text += "\n" + strings.ToValidUTF8(string(patch[:min(len(patch), maxInlineDiff)]), "\uFFFD")
	return roles.Input{Text: text, Files: record.Files{file: patch}}
}
