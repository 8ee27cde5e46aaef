package driver

import (
	"context"
	"errors"
	"io/fs"
	"os"

	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/workspace"
)

// Rehearse runs work on a scratch copy of the repository, in which a stub
// answers for every role that is not left to sign-off. The copy has no origin,
// so nothing done in it can be published, and it is
// gone when work returns.
func (p *Project) Rehearse(ctx context.Context, work func(*Project) error) (err error) {
	repo, remove, err := workspace.ScratchCopy(ctx, p.Repo, p.Default.Name)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, remove()) }()
	scratch, err := Open(repo, Options{Base: p.Base.Label(), Default: &p.Default, Rehearsal: true, Program: p.program, Progress: p.progress, Connector: p.connector})
	if err != nil {
		return err
	}
	scratch.Config = p.Config.Rehearsed()
	// A real run would take in an edited brief.
	if l, err := p.Current(ctx); err == nil && l.ID != "" {
		file := l.Dir() + "/" + record.FileBriefText
		text, err := ReadLimited(p.Repo.Path(file), record.MaxBriefSize)
		if err == nil {
			err = os.WriteFile(repo.Path(file), text, 0o666)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return work(scratch)
}

// Rehearsing reports whether the project is the copy that Rehearse made.
func (p *Project) Rehearsing() bool { return p.Config.Roles[record.Builder].Runner == record.Stub }

// loadRehearsal keeps a stub's change from stopping the loop, since it can
// meet no brief. The gates still run, and their results are shown as advisory.
func (l *Loop) loadRehearsal(_ context.Context, v *View) error {
	s := v.Snapshot
	if !l.Rehearsing() || s.Brief == nil || s.Bundle.Attempt == nil || s.Bundle.Attempt.Runner != record.Stub {
		return nil
	}
	for i := range s.Gates {
		g := &s.Gates[i]
		g.Gating = new(false)
		g.Digest = g.Definition()
	}
	if len(s.Brief.CommitOnly) > 0 {
		s.Brief.CommitOnly = append(s.Brief.CommitOnly, "rehearsal-*.txt")
	}
	return nil
}
