package orchestrate

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/ledger"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// flushEvery spaces out a run's commits to the journal. What a kill loses, the next run derives again.
const flushEvery = 2 * time.Second

// journal is a plan's journal on the ledger. It is safe for concurrent use.
type journal struct {
	ledger *ledger.Ledger
	slug   string
	shared bool
	// writing lets one flush at a time use the ledger.
	writing sync.Mutex

	mu sync.Mutex
	// latest holds the last line of each type and id.
	latest  map[journalKey]record.JournalLine
	pending []record.JournalLine
}

type journalKey struct {
	event record.JournalEvent
	id    string
}

// openJournal reads a plan's journal, from origin too if it is shared.
func openJournal(ctx context.Context, repo *gitstate.Repo, slug string, shared bool) (*journal, error) {
	book, err := ledger.Open(repo)
	if err != nil {
		return nil, err
	}
	if shared {
		if err := book.Fetch(ctx); err != nil {
			return nil, fmt.Errorf("%w; to run without origin, pass --local", err)
		}
	}
	lines, err := book.Journal(slug)
	if err != nil {
		return nil, err
	}
	j := &journal{ledger: book, slug: slug, shared: shared, latest: map[journalKey]record.JournalLine{}}
	for i, data := range lines {
		var line record.JournalLine
		if err := json.Unmarshal(data, &line); err != nil {
			return nil, fmt.Errorf("cannot read line %d of %s on %s: %w",
				i+1, record.JournalFile(slug), record.LedgerBranch, err)
		}
		if key := (journalKey{line.Type, line.ID}); !line.At.Before(j.latest[key].At) {
			j.latest[key] = line
		}
	}
	return j, nil
}

// findPlan reads a plan from the checkout, the base or the journal, with no network.
func findPlan(ctx context.Context, p *load.Project, slug string) (*planFile, error) {
	j, err := openJournal(ctx, p.Repo, slug, false)
	if err != nil {
		return nil, err
	}
	return openTasks(ctx, p, p.Repo.Top, slug, j.last(record.JournalRun, "").Files)
}

// last returns the zero line if there is none.
func (j *journal) last(event record.JournalEvent, id string) record.JournalLine {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.latest[journalKey{event, id}]
}

// add queues a line, unless the last of its type and id says the same.
func (j *journal) add(line record.JournalLine) {
	j.mu.Lock()
	defer j.mu.Unlock()
	key := journalKey{line.Type, line.ID}
	last := j.latest[key]
	line.At = last.At // The comparison ignores the time.
	if reflect.DeepEqual(line, last) {
		return
	}
	// It must come last even if another clone's clock is ahead.
	now := time.Now().UTC().Truncate(time.Millisecond)
	line.At = slices.MaxFunc([]time.Time{now, last.At.Add(time.Millisecond)}, time.Time.Compare)
	j.latest[key], j.pending = line, append(j.pending, line)
}

// flush commits the queued lines, and pushes the ledger if it is shared.
func (j *journal) flush(ctx context.Context) error {
	j.writing.Lock()
	defer j.writing.Unlock()
	j.mu.Lock()
	queued := slices.Clone(j.pending)
	j.mu.Unlock()
	lines := make([][]byte, len(queued))
	for i, line := range queued {
		lines[i], _ = json.Marshal(line) // It holds only strings and a time.
	}
	if len(lines) > 0 {
		if err := j.ledger.AppendJournal(ctx, j.slug, lines...); err != nil {
			return err
		}
		j.mu.Lock()
		j.pending = j.pending[len(lines):]
		j.mu.Unlock()
	}
	if j.shared && len(j.ledger.Commits()) > 0 && (len(lines) > 0 || len(j.ledger.Commits()) > 1) {
		return j.ledger.Push(ctx)
	}
	return nil
}

// flushPeriodically flushes from time to time. The function that it returns flushes for the last time.
func (j *journal) flushPeriodically(ctx context.Context) (stop func() error) {
	ctx = context.WithoutCancel(ctx)
	tick, done := time.NewTicker(flushEvery), make(chan struct{})
	var flusher sync.WaitGroup
	flusher.Go(func() {
		for {
			select {
			case <-tick.C:
				_ = j.flush(ctx) // The last flush tries again, and reports.
			case <-done:
				return
			}
		}
	})
	return func() error {
		close(done)
		flusher.Wait()
		return j.flush(ctx)
	}
}
