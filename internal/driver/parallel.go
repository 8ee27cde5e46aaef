package driver

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
)

// expectMany prepares for reading many loops.
func (p *Project) expectMany() {
	ballast()
}

// ballast is never touched, so it takes no memory. It spares a heap that starts
// small and only grows its first collections, which would free little.
var ballast = sync.OnceValue(func() []byte { return make([]byte, 16<<20) })

// manyWorkers is more than the cores, so that git always has a request in hand.
// Each holds a batch of loops, so the bound keeps memory flat on a large machine.
func manyWorkers() int { return min(2*runtime.GOMAXPROCS(0), 16) }

// spread shares n jobs among workers, in order, until work returns false.
func spread(n, workers int, work func(i int) bool) {
	var (
		group sync.WaitGroup
		taken atomic.Int64
	)
	worker := func() {
		for i := int(taken.Add(1)) - 1; i < n; i = int(taken.Add(1)) - 1 {
			if !work(i) {
				taken.Store(int64(n))
			}
		}
	}
	for range min(n, workers) - 1 {
		group.Go(worker)
	}
	worker()
	group.Wait()
}

// inParallel does the work for each job on all cores, and joins the results in the jobs' order.
func inParallel[J, V any](ctx context.Context, jobs []J, work func(J) ([]V, error)) ([]V, error) {
	results, errs := make([][]V, len(jobs)), make([]error, len(jobs))
	spread(len(jobs), manyWorkers(), func(i int) bool {
		results[i], errs[i] = work(jobs[i])
		return errs[i] == nil && ctx.Err() == nil
	})
	if err := cmp.Or(context.Cause(ctx), cmp.Or(errs...)); err != nil {
		return nil, err
	}
	return slices.Concat(results...), nil
}
