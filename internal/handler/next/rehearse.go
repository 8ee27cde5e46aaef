package next

import (
	"context"
	"errors"
	"io/fs"
	"os"

	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/workspace"
)

// Rehearse runs work on a scratch copy of the repository, in which a stub
// answers for every role that is not left to sign-off. The copy has no origin,
// so nothing done in it can be published, and it is
// gone when work returns.
func Rehearse(ctx context.Context, p *load.Project, work func(*load.Project) error) (err error) {
	repo, remove, err := workspace.ScratchCopy(ctx, p.Repo, p.Default.Name)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, remove()) }()
	scratch, err := load.Open(
		repo,
		load.Options{
			Base:      p.Base.Label(),
			Default:   &p.Default,
			Rehearsal: true,
			Program:   p.Program,
			Progress:  p.Progress,
			Connector: p.Connector,
		},
	)
	if err != nil {
		return err
	}
	scratch.Config = p.Config.Rehearsed()
	// A real run would take in an edited brief.
	if l, err := p.Current(ctx); err == nil && l.ID != "" {
		file := l.Dir() + "/" + record.FileBriefText
		text, err := load.ReadLimited(p.Repo.Path(file), record.MaxBriefSize)
		if err == nil {
			err = os.WriteFile(repo.Path(file), text, 0o666)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return work(scratch)
}
