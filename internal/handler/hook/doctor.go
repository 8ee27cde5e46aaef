package hook

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/handler/setup"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/phrase"
)

// Diagnose has git fire each hook that is ours alone. Another tool's is not
// fired, since it may format files or run a suite.
func (s *Site) Diagnose(ctx context.Context) setup.Diagnosis {
	var fired, called, dead []Hook
	installed := false
	for _, state := range s.states() {
		h, name := state.Hook, ""
		// Ours may lie in a directory that git no longer reads.
		installed = installed || state.Route != Unrouted || isOurHook(filepath.Join(s.own, string(h))) ||
			isOurHook(filepath.Join(s.own, string(h)+".old"))
		if state.Route == ByConfig {
			name = h.configName()
		}
		switch state.Route {
		case ByOtherTool:
			called = append(called, h)
		case Unrouted:
			dead = append(dead, h)
		default:
			const answer = "the git pdca hook ran"
			out, err := s.repo.FireHook(ctx, string(h), name, Probe+"="+answer)
			if err != nil {
				return setup.Diagnosis{Name: "hooks", Health: setup.Weak, Detail: err.Error()}
			}
			if strings.Contains(out, answer) {
				fired = append(fired, h)
			} else {
				dead = append(dead, h)
			}
		}
	}
	if !installed {
		return setup.Diagnosis{
			Name:   "hooks",
			Health: setup.Healthy,
			Detail: "not installed; they are optional (" + s.program + " hooks install)",
		}
	}
	d := setup.Diagnosis{Name: "hooks", Health: setup.Healthy}
	var parts []string
	if len(dead) > 0 {
		d.Health, d.Fix = setup.Weak, load.Program+" hooks install"
		parts = append(parts, "git does not run "+phrase.List(dead))
	}
	if len(fired) > 0 {
		parts = append(parts, "git ran "+phrase.List(fired))
	}
	if len(called) > 0 {
		parts = append(parts, "another tool's hook calls "+phrase.List(called)+" (not tried)")
	}
	d.Detail = strings.Join(parts, "; ")
	return d
}
