package load

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/exclude"
	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// filterLFS only moves a file's content elsewhere. Any other filter may be there to encrypt it.
const filterLFS = "lfs"

// Attributes asks what a tree's attributes do to files below the records directory.
type Attributes struct {
	Repo *gitstate.Repo
	Root string
	Tree record.ObjectID
	// CheckedOut says that the checkout has the tree, so that its uncommitted rules count too.
	CheckedOut bool
}

// Admit refuses a change to records or documents that git would not store as it stands. Records must read the same
// everywhere, so they go through no filter: under a rule that encrypts them, committing them would be a leak.
func (a Attributes) Admit(ctx context.Context, change record.Change) error {
	change = slices.DeleteFunc(slices.Clone(change), func(f record.FileChange) bool {
		return f.New == "" || !strings.HasPrefix(f.Path, a.Root+"/")
	})
	files := change.Paths()
	attributes, err := a.read(files)
	if err != nil {
		return err
	}
	wanted, err := a.Repo.Conversions(ctx, a.withoutOurs(attributes), files)
	if err != nil {
		return err
	}
	if len(wanted) == 0 {
		return nil
	}
	if err := a.refuseFilters(wanted); err != nil {
		return err
	}
	applied, err := a.Repo.Conversions(ctx, attributes, files)
	if err != nil {
		return err
	}
	for _, f := range change {
		altered, err := a.alters(applied[f.Path], f.New)
		if err != nil {
			return err
		}
		if altered {
			return fault.Heldf("nothing was recorded: your git attributes would convert %s, so it would always look "+
				"modified; run git pdca init, which exempts the records, and then this again", f.Path)
		}
	}
	return nil
}

// AdmitFirst refuses a filter over the first records of a loop or work item, before they are written.
func (a Attributes) AdmitFirst(ctx context.Context, id record.LoopID) error {
	dir := id.Dir(a.Root) + "/"
	files := []string{dir + record.FileBriefText, dir + record.FileGraphState}
	attributes, err := a.read(files)
	if err != nil {
		return err
	}
	wanted, err := a.Repo.Conversions(ctx, a.withoutOurs(attributes), files)
	if err != nil {
		return err
	}
	return a.refuseFilters(wanted)
}

// InLFS reports whether the project sends a work item's documents to Git LFS.
// Like Admit, it refuses any other filter over the records.
func (a Attributes) InLFS(ctx context.Context) (bool, error) {
	const item record.LoopID = "NAME"
	bundle, document := item.PRLoop().Dir(a.Root)+"/", item.Dir(a.Root)+"/"+record.FileDesign
	files := []string{bundle + record.FileBriefText, bundle + record.FileBrief, document}
	attributes, err := a.read(files)
	if err != nil {
		return false, err
	}
	wanted, err := a.Repo.Conversions(ctx, a.withoutOurs(attributes), files)
	if err != nil {
		return false, err
	}
	return wanted[document].Filter == filterLFS, a.refuseFilters(wanted)
}

func (a Attributes) refuseFilters(conversions map[string]gitstate.Conversion) error {
	for _, file := range slices.Sorted(maps.Keys(conversions)) {
		if filter := conversions[file].Filter; filter != "" && filter != filterLFS {
			return fault.Heldf("your git attributes give %s the filter %q, but records are committed as plain text; "+
				"if they may be, end .gitattributes with the line \"%s/** -filter\", or else set [project] root in %s "+
				"to a directory that the filter does not cover", file, filter, a.Root, record.FileConfig)
		}
	}
	return nil
}

// alters reports whether git would turn a blob into another on its way through a checkout.
func (a Attributes) alters(c gitstate.Conversion, blob record.ObjectID) (bool, error) {
	if !c.Text && !c.Ident || c.Filter != "" {
		return c.Filter != "", nil
	}
	data, err := a.Repo.Blob(blob, record.MaxSize)
	return c.Text && bytes.Contains(data, []byte("\r\n")) || c.Ident && bytes.Contains(data, []byte("$Id:")), err
}

// read returns the .gitattributes files that bear on some files, by their paths.
func (a Attributes) read(files []string) (record.Files, error) {
	attributes, seen := record.Files{}, map[string]bool{}
	for _, file := range files {
		for dir := path.Dir(file); !seen[dir]; dir = path.Dir(dir) {
			seen[dir] = true
			name := path.Join(dir, ".gitattributes")
			text, err := a.readOne(name)
			if err != nil {
				return nil, err
			}
			if text != nil {
				attributes[name] = text
			}
		}
	}
	return attributes, nil
}

// readOne returns nil for a file that is absent.
func (a Attributes) readOne(file string) ([]byte, error) {
	if a.CheckedOut {
		text, err := ReadLimited(a.Repo.Path(file), record.MaxSize)
		if !errors.Is(err, fs.ErrNotExist) {
			return text, err
		}
	}
	entry, err := a.Repo.Lookup(a.Tree, file)
	if err != nil {
		return nil, err
	}
	if entry.ID == "" || entry.IsTree() {
		return nil, nil
	}
	return a.Repo.Blob(entry.ID, record.MaxSize)
}

// withoutOurs leaves the rules that the project itself has made.
func (a Attributes) withoutOurs(attributes record.Files) record.Files {
	theirs, file := maps.Clone(attributes), exclude.AttributesFile(a.Root)
	theirs[file] = []byte(exclude.ProjectAttributes(string(attributes[file])))
	if len(bytes.TrimSpace(theirs[file])) == 0 {
		delete(theirs, file)
	}
	return theirs
}
