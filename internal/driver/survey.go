package driver

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// Survey is a question about every landed loop.
type Survey[V any] struct {
	// Name is that of the cache for its answers, which gob must be able to store.
	Name string
	Reading
	// Sum answers for one loop. It runs on all cores.
	Sum func(*View, record.Files) V
}

// Reading says which of a landed loop's files a Survey wants. The zero Reading wants those that decide its state.
type Reading struct {
	// Also selects more.
	Also func(name string) bool
	// OfAccepted, if set, selects all that is wanted of a loop whose merge was reported as accepted.
	// The report gives its position, so no signature of it is checked.
	OfAccepted func(name string) bool
}

// batchSize is how many loops are read in one exchange with git. No more are in memory for each core.
const batchSize = 128

func batches[T any](all []T) [][]T { return slices.Collect(slices.Chunk(all, batchSize)) }

// Run returns the answer for each landed or imported PR loop.
func (s Survey[V]) Run(ctx context.Context, p *Project) ([]V, error) {
	p.expectMany()
	dirs, err := p.landedDirs()
	if err != nil {
		return nil, err
	}
	// A landed loop is history: its result depends on nothing but its directory and its merge.
	cache, keys := gitstate.OpenCache[[]V](p.Repo, s.Name, p.Base.Name), make([]string, len(dirs))
	var unknown []itemDir
	for i, dir := range dirs {
		if keys[i] = dir.key(); !cache.Has(keys[i]) {
			unknown = append(unknown, dir)
		}
	}
	arrivals := sync.OnceValue(func() error { return p.findArrivals(ctx, unknown) })
	loops, err := inParallel(ctx, batches(unknown), p.storedIn)
	if err != nil {
		return nil, err
	}
	sums, err := inParallel(ctx, batches(loops), func(loops []storedLoop) ([]V, error) {
		sums := make([]V, 0, len(loops))
		err := p.judgeLanded(ctx, loops, s.Reading, arrivals, func(v *View, files record.Files) { sums = append(sums, s.Sum(v, files)) })
		return sums, err
	})
	if err != nil {
		return nil, err
	}
	byDir := make(map[*itemDir][]V, len(unknown))
	for i, loop := range loops {
		byDir[loop.in] = append(byDir[loop.in], sums[i])
	}
	for i := range unknown {
		cache.Put(unknown[i].key(), byDir[&unknown[i]])
	}
	results := make([]V, 0, len(dirs))
	for _, key := range keys {
		results = append(results, cache.Get(key)...)
	}
	cache.Save(keys...)
	return results, nil
}

// judgeLanded calls arrivals only for a loop whose signatures it checks.
func (p *Project) judgeLanded(ctx context.Context, loops []storedLoop, read Reading, arrivals func() error, visit func(*View, record.Files)) error {
	merges, err := p.readMerges(loops)
	if err != nil {
		return err
	}
	vouched := func(i int) bool { return read.OfAccepted != nil && merges[i] != nil && merges[i].Accepted }
	listings := make([]gitstate.Listing, len(loops))
	for i := range loops {
		// A listing is garbage once its batch is done.
		if listings[i], loops[i].records = loops[i].records, nil; vouched(i) {
			maps.DeleteFunc(listings[i], func(name string, _ record.ObjectID) bool { return !read.OfAccepted(name) })
		}
	}
	landed := p.landedLoop("")
	files, err := p.Repo.ReadAll(listings, func(i int, name string) bool {
		return name != record.FileGraphState && landed.decidesState(listings[i], name) || read.Also != nil && read.Also(name)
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
		v.parse(files[i])
		if v.asRecorded(); vouched(i) {
			v.Snapshot.Verify = func(*record.Decision) error { return nil }
		} else if len(v.Snapshot.Bundle.Decisions) > 0 {
			if err := arrivals(); err != nil {
				return err
			}
			if err := l.loadSigners(ctx, v, loop.in.arrival); err != nil {
				return err
			}
		}
		v.judge()
		v.inform()
		visit(v, files[i])
	}
	return nil
}
