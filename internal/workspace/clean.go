package workspace

import (
	"context"
	"errors"
	"os"

	"golang.org/x/sync/errgroup"
)

// clean removes all that the last user wrote, but for what is kept. It notes if they changed a file of setup's.
func (w *Worktree) clean(ctx context.Context) error {
	intact := 0
	for _, c := range w.state.Checkouts {
		n, err := w.cleanCheckout(ctx, c)
		if err != nil {
			return err
		}
		intact += n
	}
	if intact != len(w.state.Made) {
		w.state.Setup = ""
	}
	return nil
}

// cleanCheckout returns how many of setup's files it found intact.
func (w *Worktree) cleanCheckout(ctx context.Context, c checkout) (intact int, err error) {
	if !isDir(w.dirOf(c)) {
		return 0, errNotReusable
	}
	var (
		both    errgroup.Group
		touched []string
	)
	both.Go(func() (err error) {
		touched, err = w.touched(ctx, c)
		return err
	})
	both.Go(func() error {
		untracked, err := w.untracked(ctx, c)
		for _, file := range untracked {
			n, sweepErr := w.leftovers().sweep(file, w.state.Made)
			intact, err = intact+n, errors.Join(err, sweepErr)
		}
		return err
	})
	if err := both.Wait(); err != nil {
		return 0, err
	}
	w.incomplete = w.incomplete || len(touched) > 0
	// The root follows no link that was left in the place of a directory.
	root, err := os.OpenRoot(w.dirOf(c))
	if err != nil {
		return 0, err
	}
	defer root.Close()
	for _, file := range touched {
		if err := root.RemoveAll(file); err != nil {
			return 0, err
		}
	}
	return intact, nil
}
