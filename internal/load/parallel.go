package load

import (
	"context"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"
)

// Workers is how many loops are read side by side: more than the cores, so that
// git always has a request in hand, and few enough to keep memory flat.
func Workers() int { return min(2*runtime.GOMAXPROCS(0), 16) }

// InParallel does the work for each job on all cores, and joins the results in the jobs' order.
func InParallel[J, V any](ctx context.Context, jobs []J, work func(J) ([]V, error)) ([]V, error) {
	results := make([][]V, len(jobs))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(Workers())
	for i, job := range jobs {
		group.Go(func() (err error) {
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			results[i], err = work(job)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return slices.Concat(results...), nil
}

// Each applies view to every handle, so many at a time. One that fails stops no other.
func Each(loops []*Loop, workers int, view func(*Loop) (*View, error)) ([]*View, []error) {
	views, errs := make([]*View, len(loops)), make([]error, len(loops))
	var group errgroup.Group
	group.SetLimit(workers)
	for i, l := range loops {
		group.Go(func() error {
			views[i], errs[i] = view(l)
			return nil
		})
	}
	_ = group.Wait() // Each error is in errs.
	if len(loops) > 0 {
		loops[0].outlines.save() // They share it.
	}
	return views, errs
}
