package driver

import (
	"context"
	"slices"
	"sync"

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
	signers, err := l.signersWhenLanded(ctx, l.ID, l.arrival)
	s.Verify = signers.Verify
	return err
}

// MapLanded returns what sum makes of each landed or imported PR loop, given the
// files that decide its state and those that also selects. sum runs on all
// cores. The results are cached under a name, so gob must be able to store them.
func MapLanded[V any](ctx context.Context, p *Project, name string, also func(string) bool, sum func(*View, record.Files) V) ([]V, error) {
	return mapLanded(ctx, p, name, reading{also: also}, sum)
}

// reading says how much of a landed loop is wanted.
type reading struct {
	// lineOnly leaves out what cannot change the loop's line in a listing.
	lineOnly bool
	also     func(name string) bool
	// arrivals fills in each directory's arrival. Only a loop with a decision needs that.
	arrivals func() error
}

// batchSize is how many loops are read in one exchange with git. No more are in memory for each core.
const batchSize = 128

func batches[T any](all []T) [][]T { return slices.Collect(slices.Chunk(all, batchSize)) }

func mapLanded[V any](ctx context.Context, p *Project, name string, read reading, sum func(*View, record.Files) V) ([]V, error) {
	p.Repo.ExpectMany()
	dirs, err := p.landedDirs()
	if err != nil {
		return nil, err
	}
	// A landed loop is history: its result depends on nothing but its directory and its merge.
	cache, keys := openCache[[]V](p, name, p.Base.Name), make([]string, len(dirs))
	var unknown []itemDir
	for i, dir := range dirs {
		if keys[i] = dir.key(); !cache.has(keys[i]) {
			unknown = append(unknown, dir)
			cache.put(keys[i], nil)
		}
	}
	read.arrivals = sync.OnceValue(func() error { return p.findArrivals(ctx, unknown) })
	loops, err := inParallel(ctx, batches(unknown), p.storedIn)
	if err != nil {
		return nil, err
	}
	sums, err := inParallel(ctx, batches(loops), func(loops []storedLoop) ([]V, error) {
		sums := make([]V, 0, len(loops))
		err := p.judgeLanded(ctx, loops, read, func(v *View, files record.Files) { sums = append(sums, sum(v, files)) })
		return sums, err
	})
	if err != nil {
		return nil, err
	}
	for i, loop := range loops {
		key := loop.in.key()
		cache.put(key, append(cache.get(key), sums[i]))
	}
	results := make([]V, 0, len(dirs))
	for _, key := range keys {
		results = append(results, cache.get(key)...)
	}
	cache.save()
	return results, nil
}

func (p *Project) judgeLanded(ctx context.Context, loops []storedLoop, read reading, visit func(*View, record.Files)) error {
	merges, err := p.readMerges(loops)
	if err != nil {
		return err
	}
	listings := make([]gitstate.Listing, len(loops))
	for i, loop := range loops {
		if listings[i] = loop.records; read.lineOnly && merges[i] != nil && merges[i].Accepted {
			// The report gives the position, and that no finding was open. The attempt counts the files.
			if listings[i] = (gitstate.Listing{}); loop.records[record.FileAttempt] != "" {
				listings[i][record.FileAttempt] = loop.records[record.FileAttempt]
			}
		}
		loops[i].records = nil // It is garbage once the batch is done.
	}
	landed := p.landedLoop("")
	files, err := p.Repo.ReadAll(listings, func(i int, name string) bool {
		if read.lineOnly && name == record.FileGraphState {
			return false
		}
		return landed.decidesState(listings[i], name) || read.also != nil && read.also(name)
	})
	if err != nil {
		return err
	}
	for i, loop := range loops {
		l := p.landedLoop(loop.id)
		l.Imported = isImported(listings[i])
		v := l.newView()
		if v.Records, v.Reported = listings[i], merges[i]; v.Reported != nil {
			v.Snapshot.Attested = v.Reported.Attested
		}
		if v.parse(files[i]); len(v.Snapshot.Bundle.Decisions) > 0 {
			if err := read.arrivals(); err != nil {
				return err
			}
			l.arrival = loop.in.arrival
		}
		if err := l.loadRecorded(ctx, v); err != nil {
			return err
		}
		v.judge()
		v.inform()
		visit(v, files[i])
	}
	return nil
}
