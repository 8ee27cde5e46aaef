package delegate

import (
	"context"
	"fmt"
	"maps"
	"strings"
	"sync"

	"github.com/git-pdca/gh-pdca/internal/drive"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/runner"
)

// recorder lets roles that run side by side commit to one loop.
type recorder struct {
	mu  sync.Mutex
	txn *drive.Txn
}

// request begins a role's request. A failed call is committed at once. The one
// that answers is left in last, to be committed with its answer.
func (r *recorder) request(ctx context.Context, role record.Role, last *record.Call) (runner.Request, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	v := r.txn.View
	lent, err := v.LentDocuments(ctx)
	if err != nil {
		return runner.Request{}, err
	}
	offered, err := inputs(v, role, lent)
	if err != nil {
		return runner.Request{}, err
	}
	ended := func(c record.Call) error {
		c.Attempt = v.Snapshot.Bundle.AttemptNumber()
		if c.Ending == record.Answered {
			*last = c
			return nil
		}
		ending := strings.ReplaceAll(string(c.Ending), "-", " ")
		return r.record(ctx, fmt.Sprintf("record a call to the %s (%s)", role, ending), nil, c)
	}
	return runner.Request{Loop: v.Loop.ID, Binding: v.RoleBinding(role), Inputs: offered, Ended: ended}, nil
}

// record commits even after an interrupt, because the calls have been paid for.
func (r *recorder) record(ctx context.Context, what string, files record.Files, calls ...record.Call) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	all := record.Files{}
	maps.Copy(all, files)
	if err := all.Put(record.FileTelemetry, r.txn.View.Snapshot.Bundle.Telemetry.With(calls...)); err != nil {
		return err
	}
	return r.txn.Record(context.WithoutCancel(ctx), what, all)
}
