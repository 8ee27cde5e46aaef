package setup

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/atomicfile"
	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/exclude"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// Root returns the records directory that the gathered config names.
func (s *Setup) Root() (string, error) {
	c, err := config.Parse(s.Files[record.FileConfig])
	if err != nil {
		return "", err
	}
	return c.Project.Root, nil
}

// AvoidSite gives a config that is not yet the user's another records directory, if a site would publish the usual
// one. It returns the site's generator, or "".
func (s *Setup) AvoidSite() (string, error) {
	root, err := s.Root()
	if err != nil {
		return "", err
	}
	generator := exclude.PublishedBy(exclude.Project{Root: root, Read: s.readText})
	if generator != "" {
		s.Files[record.FileConfig] = fmt.Appendf(s.Files[record.FileConfig],
			"\n# %s would publish records in %s.\n[project]\nroot = %q\n", generator, root, exclude.RootOffSite)
	}
	return generator, nil
}

// Exclude gathers the files that keep the records away from the project's tools, and returns what each tool needed.
// A file with work of the user's that is not committed is left for a later run.
func (s *Setup) Exclude(ctx context.Context, root string) ([]exclude.Change, error) {
	changes, err := s.exclusions(ctx, root)
	if err != nil {
		return nil, err
	}
	for i, c := range changes {
		if c.Text == "" {
			continue
		}
		clean, err := s.isAsCommitted(ctx, c.File)
		if err != nil {
			return nil, err
		}
		if clean {
			s.Files[c.File] = []byte(c.Text)
		} else {
			changes[i].Text, changes[i].ByHand = "", "commit "+c.File+" as a regular file, and run init again"
		}
	}
	return changes, nil
}

// isAsCommitted reports whether the checkout lacks a file, or has just the regular file that is committed.
func (s *Setup) isAsCommitted(ctx context.Context, file string) (bool, error) {
	info, err := os.Lstat(s.Repo.Path(file))
	if errors.Is(err, fs.ErrNotExist) {
		return true, nil
	}
	if err != nil {
		return false, fmt.Errorf("look at %s: %w", file, err)
	}
	committed, errLookup := s.Repo.Lookup(s.head.Tip.Tree, file)
	edited, errEdited := s.editedCopy(ctx, file)
	return info.Mode().IsRegular() && committed.ID != "" && edited == nil, errors.Join(errLookup, errEdited)
}

// exclusions returns what the project's tools still need.
func (s *Setup) exclusions(ctx context.Context, root string) (_ []exclude.Change, err error) {
	p, tree := exclude.Project{Root: root, Read: s.readText}, s.head.Tip.Tree
	if p.InLFS, err = (load.Attributes{Repo: s.Repo, Root: root, Tree: tree, CheckedOut: true}).InLFS(ctx); err != nil {
		return nil, err
	}
	commands := []string{
		record.FileConfig, "package.json", "pyproject.toml", "tox.ini", "noxfile.py", "Makefile", "justfile",
		"Taskfile.yml", "lefthook.yml", ".pre-commit-config.yaml", ".gitlab-ci.yml",
	}
	errWorkflows := s.Repo.Walk(tree, ".github/workflows", func(name string, _ gitstate.Entry) bool {
		commands = append(commands, ".github/workflows/"+name)
		return false
	})
	errRoot := s.Repo.Walk(tree, root, func(name string, e gitstate.Entry) bool {
		p.Shared = p.Shared || !e.IsTree() && mayShip(root, name)
		return path.Base(name) != record.LoopsDir
	})
	if err := errors.Join(errWorkflows, errRoot); err != nil {
		return nil, fmt.Errorf("look for the project's tools: %w", err)
	}
	for _, file := range commands {
		text, _ := s.readText(file)
		p.Commands += text
	}
	return exclude.Changes(p), nil
}

// mayShip reports whether a file of the records directory is not ours, a work item's or its README.
func mayShip(root, name string) bool {
	_, inItem, _ := strings.Cut(name, "/")
	return name != "README.md" && !exclude.MayWrite(root, root+"/"+name) &&
		!record.IsBundleFile(inItem) && !record.IsItemFile(inItem)
}

// readText is Read for a search: a file that cannot be read is no tool's config.
func (s *Setup) readText(file string) (string, bool) {
	if file == "" {
		return "", false
	}
	data, err := s.Read(file)
	return string(data), data != nil && err == nil
}

// diffSettings are the keys of git config that make up the diff driver of the records.
func diffSettings() [][2]string {
	const section = "diff." + exclude.DiffDriver
	return [][2]string{{section + ".binary", "true"}, {section + ".command", exclude.DiffCommand}}
}

// cloneAttributes returns the path of this clone's own attributes, their text, and the text that they should have.
func cloneAttributes(repo *gitstate.Repo, root string) (file, has, wants string, _ error) {
	file = filepath.Join(repo.CommonDir, "info", "attributes")
	data, err := os.ReadFile(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", "", "", fmt.Errorf("read this clone's attributes: %w", err)
	}
	return file, string(data), exclude.CloneAttributes(string(data), root), nil
}

// ShortenDiffs has git diff in this clone print one line for a loop's records. It reports whether that is new.
func (s *Setup) ShortenDiffs(ctx context.Context, root string) (bool, error) {
	file, has, wants, err := cloneAttributes(s.Repo, root)
	if err != nil {
		return false, err
	}
	for _, setting := range diffSettings() {
		if err := s.Repo.SetConfig(ctx, setting[0], setting[1]); err != nil {
			return false, err
		}
	}
	if has == wants {
		return false, nil
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
		return false, fmt.Errorf("make the directory of this clone's attributes: %w", err)
	}
	return true, atomicfile.Write(file, []byte(wants), 0o666)
}

// diagnoseRecords examines whether the checkout keeps the records out of the way.
func diagnoseRecords(ctx context.Context, p *load.Project) Diagnosis {
	const name, fix = "records", "git pdca init"
	s := &Setup{Repo: p.Repo, head: p.Head}
	changes, errChanges := s.exclusions(ctx, p.Root())
	_, has, wants, errClone := cloneAttributes(p.Repo, p.Root())
	if err := errors.Join(errChanges, errClone); err != nil {
		return Diagnosis{Name: name, Health: Broken, Detail: err.Error()}
	}
	var tools, fixes []string
	for _, c := range changes {
		tools = append(tools, c.Tool)
		if c.ByHand != "" {
			fixes = append(fixes, c.ByHand)
		}
	}
	if len(fixes) < len(changes) {
		fixes = slices.Insert(fixes, 0, fix)
	}
	switch {
	case len(changes) > 0:
		detail := "they are not kept out of " + phrase.List(tools)
		return Diagnosis{Name: name, Health: Weak, Detail: detail, Fix: strings.Join(fixes, "\n")}
	case has != wants:
		return Diagnosis{Name: name, Health: Weak, Detail: "git diff in this clone has four lines for each", Fix: fix}
	}
	return Diagnosis{Name: name, Health: Healthy, Detail: "in " + p.Root() + ", and out of your tools' way"}
}
