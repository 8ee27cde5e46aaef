// Package survey asks one question of every landed loop, in batches and on all cores.
package survey

import (
	"context"
	"maps"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// Question is a question about every landed loop.
type Question[V any] struct {
	// Name is that of the cache for its answers, which gob must be able to store.
	Name string
	Reading
	// Sum answers for one loop. It runs on all cores.
	Sum func(*load.View, record.Files) V
}

// Reading says which of a landed loop's files a Question wants. The zero Reading wants those that decide its state.
type Reading struct {
	// Also selects more.
	Also func(name string) bool
	// OfAccepted, if set, selects all that is wanted of a loop that landed accepted.
	// Its landing gives its position, and has checked its signatures already.
	OfAccepted func(name string) bool
}

// Run returns the answer for each landed or imported PR loop.
func (s Question[V]) Run(ctx context.Context, p *load.Project) ([]V, error) {
	landings, err := p.Landings(ctx)
	if err != nil {
		return nil, err
	}
	dirs, err := landedDirs(p, landings)
	if err != nil {
		return nil, err
	}
	// A landed loop is history: its result depends on nothing but its directory, its landing and its report.
	cache, keys := gitstate.OpenCache[[]V](p.Repo, s.Name, p.Base.Name), keysOf(dirs, landings)
	var (
		unknown     []load.ItemDir
		unknownKeys []string
	)
	for i, dir := range dirs {
		if !cache.Has(keys[i]) {
			unknown, unknownKeys = append(unknown, dir), append(unknownKeys, keys[i])
		}
	}
	loops, err := load.InParallel(ctx, batches(unknown), func(dirs []load.ItemDir) ([]storedLoop, error) {
		return storedIn(p, dirs, landings)
	})
	if err != nil {
		return nil, err
	}
	sums, err := load.InParallel(ctx, batches(loops), func(loops []storedLoop) ([]V, error) {
		sums := make([]V, 0, len(loops))
		err := readLanded(p, loops, s.Reading, func(v *load.View, files record.Files) {
			sums = append(sums, s.Sum(v, files))
		})
		return sums, err
	})
	if err != nil {
		return nil, err
	}
	byDir := make(map[*load.ItemDir][]V, len(unknown))
	for i, loop := range loops {
		byDir[loop.in] = append(byDir[loop.in], sums[i])
	}
	for i := range unknown {
		cache.Put(unknownKeys[i], byDir[&unknown[i]])
	}
	results := make([]V, 0, len(dirs))
	for _, key := range keys {
		results = append(results, cache.Get(key)...)
	}
	cache.Save(keys...)
	return results, nil
}

// readLanded reads a batch of loops and visits the view of each.
func readLanded(p *load.Project, loops []storedLoop, read Reading, visit func(*load.View, record.Files)) error {
	merges, err := readMerges(p, loops)
	if err != nil {
		return err
	}
	proven := func(i int) bool {
		return read.OfAccepted != nil && loops[i].landing != nil && loops[i].landing.Standing.Passes()
	}
	listings := make([]gitstate.Listing, len(loops))
	for i := range loops {
		// A listing is garbage once its batch is done.
		listings[i], loops[i].records = loops[i].records, nil
	}
	unwanted := func(i int, name string) bool { return proven(i) && !read.OfAccepted(name) }
	files, err := p.Repo.ReadAll(listings, func(i int, name string) bool {
		decides := name != record.FileGraphState && load.DecidesState(verdict.LandedLoop, listings[i], name)
		return !unwanted(i, name) && (decides || read.Also != nil && read.Also(name))
	})
	if err != nil {
		return err
	}
	for i, loop := range loops {
		l := p.LandedLoop(loop.id)
		if load.IsImported(listings[i]) {
			l.Subject = verdict.ImportedLoop
		}
		maps.DeleteFunc(files[i], func(name string, _ []byte) bool { return unwanted(i, name) })
		v, err := l.LoadStored(load.Stored{
			Records: listings[i], Files: files[i], Report: merges[i], Landing: loop.landing, Proven: proven(i),
		})
		if err != nil {
			return err
		}
		visit(v, files[i])
	}
	return nil
}

// batchSize is how many loops are read in one exchange with git. No more are in memory for each core.
const batchSize = 128

func batches[T any](all []T) [][]T { return slices.Collect(slices.Chunk(all, batchSize)) }
