package gates

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/git-pdca/gh-pdca/internal/proc"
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

// contentKey names what a run judges. A failure is cached by it alone, so that
// no change of environment turns one into a pass unnoticed.
func (s *session) contentKey(job Job) record.Digest {
	f := record.NewFields("gate-run").Add(string(job.Gate.Definition()), string(cmp.Or(job.Inputs, job.Tree)))
	// Through PDCA_BASE, one tree may hold different changes.
	if job.Inputs == "" || job.Gate.Builtin != "" || len(job.Gate.HandsIn()) > 0 {
		f = f.Add(string(s.change))
	}
	if job.Gate.AtPublish {
		f = record.AddList(f.Add(fmt.Sprint(s.Publishing)), s.Env)
	}
	// A run without a file that the policy declares is no run on the same content.
	return f.Add(s.lacked...).Digest()
}

// readPassKeys names, for each job, all that its pass may depend on: the content, the workspace and this machine.
func (s *session) readPassKeys() {
	machine := machineDigest(proc.UntrustedEnv())
	declared := declaredDigest(s.Declared, s.CopiedFrom)
	s.passKeys = map[record.GateID]record.Digest{}
	for _, job := range s.Jobs {
		f := record.NewFields("gate-pass").Add(string(s.contentKey(job)), string(machine), string(declared))
		s.passKeys[job.Gate.ID] = record.AddList(f, namedPrograms(job.Gate.Cmd)).Digest()
	}
}

// updateCache caches a pass and evicts it for any other result. It marks the
// row flaky if the same content has failed before.
func (s *session) updateCache(job Job, row *Row) error {
	if len(s.Shared) > 0 {
		return nil
	}
	key := s.contentKey(job)
	earlier := job.Earlier
	if job.Gate.AtPublish {
		// It judges the pull request's text too, which the key names and a recorded row does not.
		earlier = nil
	}

	failure, hasFailed := s.store.getFailure(key)
	// The latest failure is cached too, since its row may never be committed, or be replaced.
	if latest := firstFailure(&row.GateResult, earlier); latest != nil {
		failure, hasFailed = latest.Evidence, true
		if err := s.store.put(key, record.Fail, failure); err != nil {
			return err
		}
	}
	if earlier != nil {
		row.Flaky = earlier.Flaky
	}
	if hasFailed && !row.Result.Red() {
		row.Flaky = cmp.Or(row.Flaky, failure, "an earlier run failed")
	}

	switch {
	case row.Cached || row.Result == record.Blocked:
		// The gate did not run, so nothing new is known.
		return nil
	case row.Result == record.Pass:
		pass := cachedPass{Evidence: row.Evidence, Findings: row.Findings, Uncovered: row.Uncovered}
		return s.store.putPass(s.passKeys[job.Gate.ID], pass)
	default:
		return remove(s.store.entry(s.passKeys[job.Gate.ID], record.Pass))
	}
}

// firstFailure returns the first of rows that failed, or nil. A row may be nil.
func firstFailure(rows ...*record.GateResult) *record.GateResult {
	for _, row := range rows {
		if row != nil && row.Result == record.Fail {
			return row
		}
	}
	return nil
}

// cachedPass is what a pass said.
type cachedPass struct {
	Evidence  string               `json:"evidence"`
	Findings  []record.GateFinding `json:"findings,omitempty"`
	Uncovered []record.LineRange   `json:"uncovered,omitempty"`
}

// getPass returns a cached pass. A damaged one is no pass.
func (s store) getPass(key record.Digest) (cachedPass, bool) { return getJSON[cachedPass](s, key) }

func (s store) putPass(key record.Digest, pass cachedPass) error { return putJSON(s, key, pass) }

// getJSON returns what putJSON cached, unless it is gone or damaged.
func getJSON[T any](s store, key record.Digest) (value T, ok bool) {
	data, err := os.ReadFile(s.entry(key, record.Pass))
	if err != nil {
		return value, false
	}
	err = json.Unmarshal(data, &value)
	return value, err == nil
}

func putJSON[T any](s store, key record.Digest, value T) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return s.put(key, record.Pass, string(data))
}

// getFailure returns the evidence of a cached failure. A damaged one still counts as a failure.
func (s store) getFailure(key record.Digest) (evidence string, ok bool) {
	data, err := os.ReadFile(s.entry(key, record.Fail))
	if err != nil {
		return "", false
	}
	evidence, whole := strings.CutSuffix(string(data), "\n")
	if !whole || evidence != asEvidence(printable(evidence)) {
		return "", true
	}
	return evidence, true
}

// put caches a result, as one line.
func (s store) put(key record.Digest, result record.Result, line string) (err error) {
	f, err := createDraft(s.cache())
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, remove(f.Name())) }()
	_, writeErr := f.WriteString(line + "\n")
	if err := errors.Join(writeErr, f.Close()); err != nil {
		return err
	}
	return os.Rename(f.Name(), s.entry(key, result))
}

// createDraft makes a file that will be renamed into place, and that prune leaves alone meanwhile.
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
	errs = append(errs, prune(s.store.logs(), maxLogs, maxLogBytes), prune(s.store.cache(), maxEntries, maxLogBytes))
	if err := errors.Join(errs...); err != nil {
		return fmt.Errorf("remove old gate logs: %w", err)
	}
	return nil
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
		size -= file.Size()
		if i < count && size >= 0 {
			continue
		}
		if err := remove(filepath.Join(dir, file.Name())); err != nil {
			return err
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
