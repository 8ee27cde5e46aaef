package driver

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/machine"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// loadRecorded fills a landed loop's snapshot with what it recorded, since
// today's tree and policy never judged it.
func (l *Loop) loadRecorded(ctx context.Context, v *View) error {
	s, b := v.Snapshot, v.Snapshot.Bundle
	s.Config = config.Default()
	s.Config.Project = l.Config.Project
	if b.Summary != nil {
		s.Binding.Change, s.Target = b.Summary.Change, b.Summary.Target
	}
	if b.Attempt != nil && (b.Summary == nil || b.Attempt.Change == s.Binding.Change) {
		s.Binding.Change, s.Change = b.Attempt.Change, b.Attempt.Files
	}
	if b.Gates != nil {
		for _, row := range b.Gates.Rows {
			gate := config.Gate{ID: row.ID, Cmd: row.Cmd, Tier: row.Tier, Gating: &row.Gating}
			s.Gates = append(s.Gates, machine.Gate{Gate: gate, Digest: row.Definition, InputsDigest: row.Inputs})
			if row.Inputs == "" {
				s.Tree = row.Tree
			}
		}
	}
	if len(b.Decisions) == 0 {
		return nil
	}
	signers, err := l.signersWhenLanded(ctx, l.ID)
	s.Verify = signers.Verify
	return err
}

// itemDir is a directory below the root.
type itemDir struct {
	name string
	tree record.ObjectID
	// merges are the ledger's reports of the item's loops. With only those, tree is empty.
	merges []gitstate.Merged
}

func (p *Project) itemDirs(tree record.ObjectID) ([]itemDir, error) {
	var dirs []itemDir
	err := p.Repo.Walk(tree, p.Root(), func(name string, e gitstate.Entry) bool {
		if e.IsTree() && record.IsName(name) {
			dirs = append(dirs, itemDir{name: name, tree: e.ID})
		}
		return false
	})
	return dirs, err
}

// storedLoop is a loop's directory in a tree.
type storedLoop struct {
	id      record.LoopID
	records gitstate.Listing
}

// storedIn lists the started loops and work items in some item directories, by id.
func (p *Project) storedIn(dirs []itemDir) ([]storedLoop, error) {
	trees := make([]record.ObjectID, len(dirs))
	for i, dir := range dirs {
		trees[i] = dir.tree
	}
	found := map[record.LoopID]gitstate.Listing{}
	err := p.Repo.WalkAll(trees, func(i int, file string, e gitstate.Entry) bool {
		id, name := record.LoopID(dirs[i].name), file
		if rest, ok := strings.CutPrefix(file, record.LoopsDir+"/"); ok {
			// pr-loops/[<owner>__<repo>/]<loop>/<name>
			loop, below, _ := strings.Cut(rest, "/")
			if strings.Contains(loop, "__") {
				inner, further, _ := strings.Cut(below, "/")
				loop, below = loop+"/"+inner, further
			}
			id, name = id+"/"+record.LoopID(loop), below
		}
		if e.Mode == record.ModeFile && record.IsBundleFile(name) {
			if found[id] == nil {
				found[id] = gitstate.Listing{}
			}
			found[id][name] = e.ID
		}
		return e.IsTree() && (name == "" || file == record.LoopsDir || record.IsRecordDir(name))
	})
	var loops []storedLoop
	for id, records := range found {
		if _, bad := record.ParseLoopID(string(id)); bad == nil && (started(records) || isImported(records)) {
			loops = append(loops, storedLoop{id, records})
		}
	}
	slices.SortFunc(loops, func(a, b storedLoop) int { return cmp.Compare(a.id, b.id) })
	return loops, err
}

func started(records gitstate.Listing) bool { return records[record.FileGraphState] != "" }

// LoopsIn lists the loops and work items that have started in a tree.
func (p *Project) LoopsIn(tree record.ObjectID) ([]record.LoopID, error) {
	dirs, err := p.itemDirs(tree)
	if err != nil {
		return nil, err
	}
	loops, err := p.storedIn(dirs)
	var ids []record.LoopID
	for _, loop := range loops {
		if started(loop.records) {
			ids = append(ids, loop.id)
		}
	}
	return ids, err
}

// EachLanded visits every landed or imported PR loop, with the files that decide
// its state and those that also selects. It reads them in batches, so memory
// stays flat if visit keeps little. visit is never called twice at once.
func (p *Project) EachLanded(ctx context.Context, also func(name string) bool, visit func(*View, record.Files) error) error {
	dirs, err := p.landedDirs()
	if err != nil {
		return err
	}
	return p.eachLandedIn(ctx, dirs, also, visit)
}

func (p *Project) eachLandedIn(ctx context.Context, dirs []itemDir, also func(string) bool, visit func(*View, record.Files) error) error {
	const batchSize = 128
	type batch struct {
		loops []storedLoop
		files []record.Files
	}
	// Git reads the next batch while this one is judged.
	batches := make(chan batch, 2)
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		defer close(batches)
		landed := p.landedLoop("")
		for chunk := range slices.Chunk(dirs, batchSize) {
			loops, err := p.storedOrMerged(chunk)
			if err != nil {
				return err
			}
			for loops := range slices.Chunk(slices.DeleteFunc(loops, func(l storedLoop) bool { return l.id.IsItem() }), batchSize) {
				listings := make([]gitstate.Listing, len(loops))
				for i, loop := range loops {
					listings[i] = loop.records
				}
				files, err := p.Repo.ReadAll(listings, func(i int, name string) bool {
					return landed.decidesState(listings[i], name) || also != nil && also(name)
				})
				if err != nil {
					return err
				}
				select {
				case batches <- batch{loops, files}:
				case <-ctx.Done():
					return context.Cause(ctx)
				}
			}
		}
		return nil
	})
	group.Go(func() error {
		for b := range batches {
			views, err := p.judgeLanded(ctx, b.loops, b.files)
			for i := 0; err == nil && i < len(views); i++ {
				err = visit(views[i], b.files[i])
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	return group.Wait()
}

func (p *Project) judgeLanded(ctx context.Context, loops []storedLoop, files []record.Files) ([]*View, error) {
	views := make([]*View, len(loops))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, loop := range loops {
		group.Go(func() error {
			l := p.landedLoop(loop.id)
			l.Imported = isImported(loop.records)
			v := l.newView()
			v.Records, views[i] = loop.records, v
			v.parse(files[i])
			err := errors.Join(v.readMerge(files[i]), l.loadRecorded(ctx, v))
			v.judge()
			v.inform()
			return err
		})
	}
	return views, group.Wait()
}
