// Package importer brings in the history and the policy of a pdca-harness instance.
package importer

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/drive"
	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/intake"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// What one imported bundle may hold.
const (
	maxImportFiles = 2000
	maxImportBytes = 64 << 20
)

// Action says what an import did with a bundle.
type Action string

// The import actions.
const (
	Added     Action = "added"
	Updated   Action = "updated"
	Unchanged Action = "unchanged"
	// Resumed is a loop that has since been started here, and is left alone.
	Resumed Action = "resumed"
	Refused Action = "refused"
)

// Bundle is what became of one bundle.
type Bundle struct {
	Bundle string        `json:"bundle"`
	Loop   record.LoopID `json:"loop,omitempty"`
	State  record.State  `json:"state,omitempty"`
	Action Action        `json:"action"`
	// Problems are why it was refused, or which of its files gave no record.
	Problems []string `json:"problems,omitempty"`
	Notes    []string `json:"notes,omitempty"`
}

// Report is what an import did.
type Report struct {
	Instance string   `json:"instance"`
	Bundles  []Bundle `json:"bundles"`
	// LeftBehind counts the files that have no counterpart, by name.
	LeftBehind map[string]int `json:"left_behind"`
	Config     config.Move    `json:"config"`
	// Commit is empty when nothing changed.
	Commit record.ObjectID `json:"commit,omitempty"`
}

// Run commits the history of the pdca-harness instance in dir on the current
// branch and, with policy, adds its gates and roles to pdca.toml. It only reads
// dir. A bundle that it cannot read stops no other, and makes the error a hold.
func Run(ctx context.Context, p *load.Project, dir string, policy bool) (_ *Report, err error) {
	if !p.Head.IsLocal() {
		return nil, fault.Heldf("HEAD is detached; switch to the branch that should get the history")
	}
	// No link in the instance can lead out of it.
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, fault.Usagef("%w; name the directory of a pdca-harness instance", err)
	}
	defer func() { err = errors.Join(err, root.Close()) }()
	unlock, err := p.Repo.Lock("import/*")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, unlock()) }()
	keepNone := func(string) bool { return false }
	if p.Head, err = p.Repo.Recover(ctx, p.Head, keepNone); err != nil {
		return nil, err
	}
	im := &importRun{Project: p, source: root.FS(), taken: map[string]string{}}
	if err := im.gather(ctx, dir, policy); err != nil {
		return nil, err
	}
	tree, err := p.Repo.WriteTree(ctx, p.Head.Tip.Tree, &im.edit)
	if err != nil {
		return nil, err
	}
	if err := drive.Admit(ctx, p, p.Head.Tip.Tree, tree, true); err != nil {
		return nil, err
	}
	if tree != p.Head.Tip.Tree {
		c, err := p.Repo.WriteCommit(ctx, tree, []record.ObjectID{p.Head.Tip.ID},
			p.Config.Commits.Subject("Import the history of "+im.Instance+" from pdca-harness\n"))
		if err == nil {
			err = p.Repo.Advance(ctx, p.Head, c, keepNone)
		}
		if err != nil {
			return nil, err
		}
		p.Head.Tip, im.Commit = c, c.ID
	}
	var bad []string
	for _, b := range im.Bundles {
		if len(b.Problems) > 0 {
			bad = append(bad, b.Bundle)
		}
	}
	if len(bad) > 0 {
		err = fault.Heldf("not imported whole: %s; mend the source and import again", phrase.List(bad))
	}
	return &im.Report, err
}

// importRun is one import in progress.
type importRun struct {
	*load.Project
	Report
	source fs.FS
	edit   gitstate.Edit
	// taken maps ids, in lower case as some file systems see them, to their bundles.
	taken map[string]string
}

// gather reads the instance, and collects in im.edit all that the import will commit.
func (im *importRun) gather(ctx context.Context, dir string, policy bool) error {
	theirs, err := readSource(im.source, record.FileConfig)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fault.Usagef("%w", err)
	}
	old, err := config.ParseHarness(theirs)
	if err != nil {
		return fault.Usagef("cannot read %s: %w", filepath.Join(dir, record.FileConfig), err)
	}
	abs, err := filepath.Abs(dir)
	if err != nil {
		return fmt.Errorf("locate %s: %w", dir, err)
	}
	im.Instance, im.Bundles, im.LeftBehind = cmp.Or(old.Name, filepath.Base(abs)), []Bundle{}, map[string]int{}
	for _, parent := range []string{old.BundleRoot, path.Join(old.BundleRoot, "completed")} {
		entries, err := fs.ReadDir(im.source, parent)
		if err = sourceError(im.source, parent, err); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fault.Usagef("%w", err)
		}
		for _, entry := range entries {
			if strings.HasPrefix(entry.Name(), intake.HarnessPrefix) && !entry.Type().IsRegular() {
				b, err := im.bundle(path.Join(parent, entry.Name()))
				if err = cmp.Or(err, ctx.Err()); err != nil {
					return err
				}
				im.Bundles = append(im.Bundles, b)
			}
		}
	}
	if len(im.Bundles) == 0 && theirs == nil {
		return fault.Usagef("%s has no %s and no %s/%s*; name the root of a pdca-harness instance",
			dir, record.FileConfig, old.BundleRoot, intake.HarnessPrefix)
	}
	if len(im.Bundles) == 0 {
		im.Tell(load.Event{Text: fmt.Sprintf("%s has no bundle in %s", dir, old.BundleRoot)})
	}
	if !policy {
		return nil
	}
	return im.movePolicy(old)
}

// movePolicy adds the instance's gates and roles to our pdca.toml.
func (im *importRun) movePolicy(old *config.Harness) error {
	ours, err := im.Repo.ReadFile(im.Head.Tip.Tree, record.FileConfig, config.MaxSize)
	if errors.Is(err, gitstate.ErrNotFound) {
		return fault.Heldf("this branch has no %s to add the gates to; merge %s first",
			record.FileConfig, im.Default.Name)
	}
	if err != nil {
		return err
	}
	merged, move, err := old.MoveTo(ours, func(file string) bool {
		_, inSource := fs.Stat(im.source, file)
		_, here := os.Stat(im.Repo.Path(file))
		return inSource == nil && here != nil
	})
	im.Config = move
	if err == nil && !bytes.Equal(merged, ours) {
		im.edit.Put("", record.Files{record.FileConfig: merged})
	}
	return err
}

// bundle imports one directory. An error is ours, and not the bundle's.
func (im *importRun) bundle(dir string) (Bundle, error) {
	b := Bundle{Bundle: path.Base(dir), Action: Refused}
	refuse := func(why error) (Bundle, error) {
		b.Problems = []string{why.Error()}
		return b, nil
	}
	files := record.Files{}
	if err := im.readBundle(dir, "", files, new(0)); err != nil {
		return refuse(err)
	}
	converted, err := intake.Harness(
		intake.HarnessBundle{Instance: im.Instance, Name: b.Bundle, Files: files, BlobID: gitstate.BlobID},
	)
	if err != nil {
		return refuse(err)
	}
	key := strings.ToLower(string(converted.ID))
	if other, ok := im.taken[key]; ok {
		return refuse(fmt.Errorf("it would be the same loop as %s", other))
	}
	b.Loop, b.State, im.taken[key] = converted.ID, converted.State, dir
	action, err := im.store(converted)
	if fault.KindOf(err) == fault.Held {
		return refuse(err)
	}
	if err != nil {
		return b, err
	}
	b.Action = action
	if action == Resumed {
		return b, nil
	}
	b.Notes = converted.Notes
	for _, damage := range converted.Damaged {
		b.Problems = append(b.Problems, damage.Error())
	}
	for name := range files {
		if !intake.HarnessCarries(name) {
			im.LeftBehind[path.Base(name)]++
		}
	}
	return b, nil
}

// store replaces what an earlier import of the same instance left, and nothing else.
func (im *importRun) store(converted *intake.Import) (Action, error) {
	dir := converted.ID.Dir(im.Root())
	had, err := im.Repo.Records(im.Head.Tip.Tree, dir)
	if err != nil {
		return "", err
	}
	landed, err := im.Has(im.Base.Tip.Tree, converted.ID)
	switch started := landed || had[record.FileGraphState] != ""; {
	case err != nil:
		return "", err
	case started && had[record.FileImported] != "":
		return Resumed, nil
	case started || len(had) > 0 && had[record.FileImported] == "":
		return "", fault.Heldf("%s is a loop of this repository's own", converted.ID.Short())
	case len(had) == 0:
		im.edit.Put(dir, converted.Files)
		return Added, nil
	}
	data, err := im.Repo.Blob(had[record.FileImported], record.MaxSize)
	if err != nil {
		return "", err
	}
	changes := record.Files{}
	for name := range had {
		changes[name] = nil
	}
	maps.Copy(changes, converted.Files)
	maps.DeleteFunc(
		changes,
		func(name string, data []byte) bool { return data != nil && had[name] == gitstate.BlobID(data) },
	)
	var mark record.Imported
	if record.Decode(data, &mark) == nil && mark.Instance != im.Instance {
		if len(changes) > 1 || mark.State != converted.State {
			return "", fault.Heldf("%s was imported from %s, which is not this instance", converted.ID.Short(),
				mark.Instance)
		}
		return Unchanged, nil // The same bundle, in a directory of another name.
	}
	if len(changes) == 0 {
		return Unchanged, nil
	}
	im.edit.Put(dir, changes)
	return Updated, nil
}
