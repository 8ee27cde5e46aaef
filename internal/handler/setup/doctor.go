package setup

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/handler/gating"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// Health is how a part of the set-up is.
type Health string

// The degrees of health.
const (
	Healthy Health = "ok"
	// Weak works, and gives less trust than it could.
	Weak Health = "warn"
	// Broken would stop a loop.
	Broken Health = "fail"
)

// Diagnosis is one finding of `doctor`.
type Diagnosis struct {
	Name   string `json:"name"`
	Health Health `json:"health"`
	Detail string `json:"detail"`
	Fix    string `json:"fix,omitempty"`
}

// Diagnose examines what every loop needs.
func Diagnose(ctx context.Context, p *load.Project) []Diagnosis {
	all := []Diagnosis{diagnoseGit(ctx, p), diagnosePolicy(p), diagnoseKey(p), diagnoseGates(ctx, p)}
	all = append(all, diagnoseRecords(ctx, p))
	all = append(all, diagnoseNeeds(p)...)
	for _, probe := range p.Config.Doctor.Checks {
		all = append(all, diagnoseProbe(ctx, p, probe))
	}
	return all
}

// diagnoseProbe runs one of the policy's own doctor checks.
func diagnoseProbe(ctx context.Context, p *load.Project, probe config.Probe) Diagnosis {
	ok, evidence, err := gating.Probe(ctx, p, p.Repo.Top, probe.Cmd, gating.ProbeTimeout)
	switch {
	case err != nil:
		evidence = err.Error()
	case ok:
		return Diagnosis{Name: probe.ID, Health: Healthy, Detail: probe.Cmd}
	}
	detail := strings.TrimSuffix(probe.Cmd+" does not pass: "+evidence, ": ")
	d := Diagnosis{Name: probe.ID, Health: Weak, Detail: detail, Fix: probe.Hint}
	if probe.Required {
		d.Health = Broken
	}
	return d
}

func diagnoseGit(ctx context.Context, p *load.Project) Diagnosis {
	v, err := p.Repo.Version(ctx)
	if err == nil {
		_, err = p.Repo.Identity(ctx)
	}
	switch {
	case err != nil:
		return Diagnosis{Name: "git", Health: Broken, Detail: err.Error()}
	case !gitstate.AtLeast(v, gitstate.OldestGit):
		return Diagnosis{
			Name:   "git",
			Health: Broken,
			Detail: v + " is older than " + gitstate.OldestGit,
			Fix:    "upgrade git",
		}
	case p.Repo.Shallow:
		return Diagnosis{
			Name:   "git",
			Health: Weak,
			Detail: "this clone is shallow, so a change's base may be missing",
			Fix:    "git fetch --unshallow",
		}
	}
	return Diagnosis{Name: "git", Health: Healthy, Detail: v}
}

func diagnosePolicy(p *load.Project) Diagnosis {
	from := p.Default.Label()
	data, err := load.ReadLimited(p.Repo.Path(record.FileConfig), config.MaxSize)
	if err == nil {
		_, err = config.Parse(data)
	}
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return Diagnosis{Name: "policy", Health: Broken, Detail: "in this checkout: " + err.Error()}
	case p.Unpushed:
		return Diagnosis{
			Name:   "policy",
			Health: Weak,
			Detail: "not enforced, because origin/" + from + " has no " + record.FileConfig,
			Fix:    "git push origin " + from,
		}
	case !p.Enforced:
		return Diagnosis{
			Name:   "policy",
			Health: Weak,
			Detail: "not enforced, because " + from + " has no " + record.FileConfig,
			Fix:    "merge or push the commit that adds it",
		}
	}
	return Diagnosis{Name: "policy", Health: Healthy, Detail: "read from " + from}
}

func diagnoseKey(p *load.Project) Diagnosis {
	ring, err := OwnKeyring(p.Repo)
	if err != nil {
		return Diagnosis{Name: "key", Health: Broken, Detail: err.Error()}
	}
	d := Diagnosis{
		Name:   "key",
		Health: Weak,
		Detail: "none of your key files is among the signers, so you may not be able to sign off here",
		Fix:    "git pdca init --key FILE",
	}
	for _, key := range ring.Keys {
		signer, listed := p.Signers.Find(key.Public)
		if listed && !key.Protected {
			return Diagnosis{
				Name: "key", Health: Weak, Fix: "ssh-keygen -p -f " + phrase.ShellWord(key.File),
				Detail: key.File + " is unprotected: with no passphrase, any agent that runs as you can accept",
			}
		}
		if listed {
			d = Diagnosis{Name: "key", Health: Healthy, Detail: "you sign as " + signer.Name}
		}
	}
	return d
}

func diagnoseGates(ctx context.Context, p *load.Project) Diagnosis {
	checks := p.Config.Gates.Checks
	if len(checks) == 0 {
		return Diagnosis{
			Name:   "gates",
			Health: Weak,
			Detail: "there are none",
			Fix:    "add a [[gates.checks]] table to " + record.FileConfig,
		}
	}
	for _, g := range checks {
		// Only a plain first word is sure to be a program.
		program := strings.Fields(g.Cmd)[0]
		if !record.IsName(program) {
			continue
		}
		found, _, err := gating.Probe(ctx, p, p.Repo.Top, "command -v "+program, gating.ProbeTimeout)
		if err != nil {
			return Diagnosis{Name: "gates", Health: Broken, Detail: err.Error()}
		}
		if !found {
			return Diagnosis{
				Name:   "gates",
				Health: Broken,
				Detail: fmt.Sprintf("gate %s runs %s, which is not on PATH", g.ID, program),
				Fix:    "install " + program,
			}
		}
	}
	return Diagnosis{Name: "gates", Health: Healthy, Detail: phrase.List(config.GateIDs(checks))}
}
