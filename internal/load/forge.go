package load

import (
	"context"
	"errors"
	"sync"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
)

// Forge returns the forge that origin is on. Its error is forge.ErrNoHost
// or forge.ErrNoToken when there is no GitHub to ask.
func (p *Project) Forge(ctx context.Context) (forge.Forge, error) {
	url, err := p.Repo.RemoteURL(ctx, gitstate.OriginName)
	if err != nil {
		return nil, err
	}
	if url == "" {
		return nil, fault.Usagef("this repository is %w: it has no remote %s", forge.ErrNoHost, gitstate.OriginName)
	}
	return p.Connector.Connect(url)
}

// originForge keeps the answer of ForgeIfAny.
type originForge struct {
	once  sync.Once
	forge forge.Forge
	err   error
}

// ForgeIfAny returns nil when there is no forge to ask, and says so once if only a login is missing.
func (p *Project) ForgeIfAny(ctx context.Context) (forge.Forge, error) {
	p.origin.once.Do(func() {
		found, err := p.Forge(ctx)
		switch {
		case errors.Is(err, forge.ErrNoToken):
			p.Tell(Event{Text: "GitHub was not asked: " + err.Error()})
		case !errors.Is(err, forge.ErrNoHost):
			p.origin.forge, p.origin.err = found, err
		}
	})
	return p.origin.forge, p.origin.err
}
