package cli

import (
	"context"
	"fmt"
	"os"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/handler/hook"
	"github.com/git-pdca/gh-pdca/internal/output"
)

// openBare opens the bare repository of a server.
func (a *app) openBare(ctx context.Context) (*gitstate.Repo, error) {
	repo, err := gitstate.OpenBare(ctx)
	if err != nil {
		return nil, fault.Usagef("%w; the server's hook belongs in the bare repository that people push to", err)
	}
	a.closers = append(a.closers, repo.Close)
	return repo, nil
}

func installServerHook(ctx context.Context, a *app) error {
	repo, err := a.openBare(ctx)
	if err != nil {
		return err
	}
	server, err := hook.OpenServer(ctx, repo)
	if err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return fmt.Errorf("find this program, for the hook to call: %w", err)
	}
	state, err := server.Install(ctx, self)
	if err != nil {
		return err
	}
	a.reply(&hooksResult{Hooks: []hook.State{state}}, func(p *printer) {
		p.hookState(state)
		if state.Add == "" {
			p.line(plain("From now on, " + repo.Branch + " takes only what " + p.program + " audit passes."))
		}
	})
	if state.Add != "" {
		return fault.Heldf("the hook is not installed, because git would run another in its place; add the lines above")
	}
	return nil
}

func uninstallServerHook(ctx context.Context, a *app) ([]hook.State, error) {
	repo, err := a.openBare(ctx)
	if err != nil {
		return nil, err
	}
	server, err := hook.OpenServer(ctx, repo)
	if err != nil {
		return nil, err
	}
	return server.Uninstall()
}

func runServerHook(ctx context.Context, a *app) error {
	repo, err := a.openBare(ctx)
	if err != nil {
		return err
	}
	a.reply(&output.Result{}, func(*printer) {})
	return hook.Receive(ctx, repo, a.stdin)
}
