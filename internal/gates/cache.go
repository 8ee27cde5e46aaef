package gates

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// The oldest files go when a directory passes its limits.
const (
	maxEntries  = 2000
	maxLogs     = 500
	maxLogBytes = 256 << 20

	draftPrefix = ".draft-"
	// staleDraft is longer than any gate may run.
	staleDraft = 8 * 24 * time.Hour
)

// store is the directory of the cache and the logs. Its files appear by rename,
// so it needs no lock, and any of them may be deleted at any time.
type store string

func (s store) logs() string  { return filepath.Join(string(s), "logs") }
func (s store) cache() string { return filepath.Join(string(s), "cache") }

func (s store) entry(key record.Digest, result record.Result) string {
	return filepath.Join(s.cache(), string(key)+"."+string(result))
}

// key names all that a run's result may depend on.
func (s *session) key(job Job) record.Digest {
	f := record.NewFields("gate-run").Add(string(job.Gate.Definition()), string(cmp.Or(job.Inputs, job.Tree)))
	// Through PDCA_BASE, one tree may hold different changes.
	if job.Inputs == "" || job.Gate.Builtin == config.RedGreen {
		f = f.Add(string(s.change))
	}
	if job.Gate.AtPublish {
		f = record.AddList(f.Add(fmt.Sprint(s.Publishing)), s.Env)
	}
	return f.Digest()
}

// remember caches a pass, evicts it for any other result, and marks the row
// flaky if the same content has failed before.
func (s *session) remember(job Job, row *Row) error {
	if len(s.Shared) > 0 {
		return nil
	}
	key := s.key(job)
	failure, failed := s.store.recall(key, record.Fail)
	earlier := job.Earlier
	if job.Gate.AtPublish {
		// It judges the pull request's text too, which the key names and a recorded row does not.
		earlier = nil
	}
	if earlier != nil {
		row.Flaky = earlier.Flaky
	}
	// The latest failure is noted here too, since its row may never be committed, or be replaced.
	for _, seen := range []*record.GateResult{&row.GateResult, earlier} {
		if seen != nil && seen.Result == record.Fail {
			failure, failed = seen.Evidence, true
			if err := s.store.note(key, record.Fail, failure); err != nil {
				return err
			}
			break
		}
	}
	if failed && !row.Result.Red() {
		row.Flaky = cmp.Or(row.Flaky, failure, "an earlier run failed")
	}
	switch {
	case row.Cached || row.Result == record.Blocked:
		return nil
	case row.Result == record.Pass:
		return s.store.note(key, record.Pass, row.Evidence)
	}
	return remove(s.store.entry(key, record.Pass))
}

// recall returns the evidence of a noted result. An entry is one line. One that
// is damaged counts as a failure, and never as a pass.
func (s store) recall(key record.Digest, result record.Result) (evidence string, ok bool) {
	data, err := os.ReadFile(s.entry(key, result))
	evidence, whole := strings.CutSuffix(string(data), "\n")
	if err == nil && whole && evidence == clip(plain(evidence)) {
		return evidence, true
	}
	return "", result == record.Fail && err == nil
}

func (s store) note(key record.Digest, result record.Result, evidence string) error {
	f, err := createDraft(s.cache())
	if err != nil {
		return err
	}
	_, err = f.WriteString(evidence + "\n")
	if err = errors.Join(err, f.Close()); err == nil {
		err = os.Rename(f.Name(), s.entry(key, result))
	}
	return errors.Join(err, remove(f.Name()))
}

func createDraft(dir string) (*os.File, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	return os.CreateTemp(dir, draftPrefix)
}

// tidy removes the logs that were not kept and, if a gate ran, the oldest files.
func (s *session) tidy() error {
	if len(s.drafts) == 0 {
		return nil
	}
	var errs []error
	for _, draft := range s.drafts {
		errs = append(errs, remove(draft))
	}
	return errors.Join(append(errs, prune(s.store.logs(), maxLogs, maxLogBytes), prune(s.store.cache(), maxEntries, maxLogBytes))...)
}

// prune keeps the newest files of dir, up to a count and a total size.
func prune(dir string, count int, size int64) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return ignoreAbsent(err)
	}
	var files []fs.FileInfo
	for _, entry := range entries {
		info, err := entry.Info()
		switch {
		case err != nil: // Another process has just renamed or pruned it.
		case !strings.HasPrefix(info.Name(), draftPrefix):
			files = append(files, info)
		case time.Since(info.ModTime()) > staleDraft:
			// Its writer was killed.
			if err := remove(filepath.Join(dir, info.Name())); err != nil {
				return err
			}
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for i, file := range files {
		if size -= file.Size(); i >= count || size < 0 {
			if err := remove(filepath.Join(dir, file.Name())); err != nil {
				return err
			}
		}
	}
	return nil
}

func remove(file string) error { return ignoreAbsent(os.Remove(file)) }

func ignoreAbsent(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
