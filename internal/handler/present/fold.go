package present

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/diff"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// Why a file is folded.
const (
	lockFile  = "lock file"
	generated = "generated"
	vendored  = "vendored"
	noDiff    = "marked -diff"
)

// A tree is the files that a change is made to.
type tree interface {
	// read returns the text of a file, which is empty if there is none.
	read(file string) (string, error)
	has(dir string) (bool, error)
}

type storedTree struct {
	repo *gitstate.Repo
	id   record.ObjectID
}

func (t storedTree) has(name string) (bool, error) {
	entry, err := t.repo.Lookup(t.id, name)
	return entry.ID != "", err
}

func (t storedTree) read(file string) (string, error) {
	entry, err := t.repo.Lookup(t.id, file)
	if err != nil {
		return "", err
	}
	if entry.Mode != record.ModeFile {
		return "", nil
	}
	data, err := t.repo.Blob(entry.ID, record.MaxDocumentSize)
	return string(data), err
}

// folds says which files a person need not read, and why, by their paths.
func folds(
	repo *gitstate.Repo, base record.ObjectID, files []diff.File, contents diff.Contents,
) (map[string]string, error) {
	f := newFolder(storedTree{repo, base}, contents)
	folds := map[string]string{}
	for _, file := range files {
		why, err := f.fold(file)
		if err != nil {
			return nil, fmt.Errorf("find out whether %s is generated: %w", file.Path, err)
		}
		folds[file.Path] = why
	}
	return folds, nil
}

// A folder goes by the base alone, so that a change cannot fold itself away:
// not by an attribute, a header or a vendor directory of its own, nor by moving a file.
type folder struct {
	base       tree
	contents   diff.Contents
	attributes *attributes
}

func newFolder(base tree, contents diff.Contents) folder {
	return folder{base: base, contents: contents, attributes: &attributes{base: base, rules: map[string][]rule{}}}
}

// fold says why a file is folded, or returns "".
func (f folder) fold(file diff.File) (string, error) {
	why, err := f.foldAt(file.Path, file)
	if err != nil {
		return "", err
	}
	if why == "" || file.OldPath == "" {
		return why, nil
	}
	was, err := f.foldAt(file.OldPath, file)
	if was == "" {
		return "", err
	}
	return why, nil
}

func (f folder) foldAt(name string, file diff.File) (string, error) {
	set, errAttributes := f.attributes.of(name)
	inVendorDir, errDir := f.inVendorDir(name)
	if err := errors.Join(errAttributes, errDir); err != nil {
		return "", err
	}
	// As on GitHub, an attribute that is turned off overrules a name or a header.
	mayBeGenerated := set[attrGenerated] != off
	switch {
	case mayBeGenerated && isLockFile(name):
		return lockFile, nil
	case set[attrGenerated] == on, mayBeGenerated && f.staysGenerated(name, file):
		return generated, nil
	case set[attrVendored] == on, set[attrVendored] != off && inVendorDir:
		return vendored, nil
	case set[attrDiff] == off && file.Omitted != diff.Binary:
		return noDiff, nil
	}
	return "", nil
}

// inVendorDir reports whether a file is in a directory of other people's code that the base already has.
func (f folder) inVendorDir(file string) (bool, error) {
	for dir := path.Dir(file); dir != "."; dir = path.Dir(dir) {
		// Deeper down, "vendor" is as likely to be a word of the project's own.
		if name := path.Base(dir); name == "node_modules" || dir == "vendor" || dir == "third_party" {
			return f.base.has(dir)
		}
	}
	return false, nil
}

// staysGenerated reports whether a file was generated at the base, and is not now written by hand.
func (f folder) staysGenerated(name string, file diff.File) bool {
	if file.Old == "" {
		return false
	}
	for _, suffix := range []string{".min.js", ".min.css", ".js.map", ".css.map"} {
		if strings.HasSuffix(name, suffix) {
			return true
		}
	}
	return saysGenerated(f.contents[file.Old]) && (file.New == "" || saysGenerated(f.contents[file.New]))
}

// saysGenerated reports whether a comment near the top of a file says that a tool wrote it.
func saysGenerated(content string) bool {
	const headSize = 1024
	for line := range strings.Lines(strings.ToLower(content[:min(len(content), headSize)])) {
		line = strings.TrimSpace(line)
		comment := strings.TrimLeft(line, "/*#;<!- ")
		switch {
		case comment == line:
		case strings.HasPrefix(comment, "@generated"):
			return true
		case strings.Contains(comment, "generated") && strings.Contains(comment, "do not edit"):
			return true
		}
	}
	return false
}

func isLockFile(file string) bool {
	return slices.Contains([]string{
		"go.sum", "go.work.sum", "package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock",
		"deno.lock", "Cargo.lock", "poetry.lock", "uv.lock", "pdm.lock", "Pipfile.lock", "pixi.lock", "Gemfile.lock",
		"composer.lock", "flake.lock", "pubspec.lock", "Podfile.lock", "Package.resolved", "packages.lock.json",
		"gradle.lockfile", ".terraform.lock.hcl",
	}, path.Base(file))
}
