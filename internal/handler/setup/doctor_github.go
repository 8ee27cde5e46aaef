package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
)

const addAction = "git pdca init --action OWNER/REPO@REF"

// DiagnoseGitHub asks GitHub whether the installation works: the workflows, the required
// status, the ledger's push and the last verdict. It says nothing of a repository that is not there.
func DiagnoseGitHub(ctx context.Context, p *load.Project) []Diagnosis {
	host, err := p.Forge(ctx)
	if errors.Is(err, forge.ErrNoHost) {
		return nil
	}
	if err != nil {
		return []Diagnosis{{Name: "github", Health: Weak, Detail: "not checked: " + err.Error(), Fix: "gh auth login"}}
	}
	in := installation{project: p, host: host}
	if err := in.read(ctx); err != nil {
		return []Diagnosis{unchecked("github", err)}
	}
	if in.files.verdict == "" {
		return []Diagnosis{in.withoutWorkflow()}
	}
	return []Diagnosis{in.requirement(), in.workflows(ctx), in.ledger(ctx), in.lastVerdict(ctx)}
}

func unchecked(name string, err error) Diagnosis {
	return Diagnosis{Name: name, Health: Weak, Detail: "not checked: " + err.Error()}
}

// installation is git pdca as GitHub has it.
type installation struct {
	project *load.Project
	host    forge.Forge
	files   installed
	// required says that no merge into the default branch goes without the status.
	required bool
}

func (in *installation) read(ctx context.Context) (err error) {
	if in.required, err = isRequired(ctx, in.project, in.host); err != nil {
		return err
	}
	in.files, err = pushedWorkflows(ctx, in.project)
	return err
}

func (in *installation) withoutWorkflow() Diagnosis {
	d := Diagnosis{Name: "github", Health: Weak, Fix: addAction + ", and push its commit"}
	d.Detail = "no workflow on origin/" + in.project.Default.Name + " posts " + forge.LoopContext
	if in.required {
		d.Health, d.Detail = Broken, forge.LoopContext+" is required, and no workflow posts it"
	}
	return d
}

func (in *installation) requirement() Diagnosis {
	if in.required {
		detail := forge.LoopContext + " is required on " + in.project.Default.Name
		return Diagnosis{Name: "github", Health: Healthy, Detail: detail}
	}
	detail := "no ruleset requires " + forge.LoopContext + ", so an incomplete loop can be merged"
	return Diagnosis{Name: "github", Health: Weak, Detail: detail, Fix: "git pdca init --protect"}
}

func (in *installation) workflows(ctx context.Context) Diagnosis {
	d := Diagnosis{Name: "workflows", Health: Broken}
	if in.files.gates == "" && len(in.project.Config.Gates.Checks) > 0 {
		d.Detail, d.Fix = "no workflow runs the gates, so every verdict waits", addAction
		return d
	}
	files := slices.Compact([]string{cmp.Or(in.files.gates, in.files.verdict), in.files.verdict})
	for _, file := range files {
		enabled, err := in.host.WorkflowEnabled(ctx, file)
		switch {
		case errors.Is(err, forge.ErrNotFound):
			d.Detail, d.Fix = "GitHub does not know "+file, "turn on Actions under Settings, Actions, General"
			return d
		case err != nil:
			return unchecked(d.Name, err)
		case !enabled:
			d.Detail, d.Fix = file+" is disabled", "gh workflow enable "+phrase.ShellWord(path.Base(file))
			return d
		}
	}
	d.Health, d.Detail = Healthy, "enabled: "+phrase.List(files)
	return d
}

// ledger looks for what would refuse a push of the ledger. It pushes nothing.
func (in *installation) ledger(ctx context.Context) Diagnosis {
	d := Diagnosis{Name: "ledger", Health: Weak}
	rules, err := in.host.PushRules(ctx, record.LedgerBranch)
	if err != nil {
		return unchecked(d.Name, err)
	}
	parent := path.Dir(record.LedgerBranch)
	refs, err := in.project.Repo.RemoteRefs(ctx, gitstate.OriginName, gitstate.Heads+parent)
	if err != nil {
		return unchecked(d.Name, err)
	}
	switch {
	case refs[gitstate.Heads+parent] != "":
		d.Detail = "origin has a branch " + parent + ", beside which git cannot keep " + record.LedgerBranch
		d.Fix = "rename or delete that branch"
	case len(rules) > 0:
		d.Detail = "rules may refuse a push to " + record.LedgerBranch + ": " + phrase.List(rules)
		d.Fix = "exclude " + record.LedgerBranch + " from them, under Settings, Rules or Branches"
	default:
		d.Health, d.Detail = Healthy, "no rule stops a push to "+record.LedgerBranch
	}
	return d
}

func (in *installation) lastVerdict(ctx context.Context) Diagnosis {
	d := Diagnosis{Name: "last verdict", Health: Weak}
	runs, err := in.host.Runs(ctx, forge.RunFilter{Workflow: in.files.verdict})
	if err != nil {
		return unchecked(d.Name, err)
	}
	unjudged := []forge.Conclusion{forge.Unfinished, forge.Skipped, forge.Cancelled, forge.Held}
	last := slices.IndexFunc(runs, func(run forge.Run) bool { return !slices.Contains(unjudged, run.Conclusion) })
	switch {
	case last < 0:
		d.Detail, d.Fix = "GitHub has no run of "+in.files.verdict, "open a pull request, and run this again"
	case runs[last].Conclusion == forge.Succeeded:
		d.Health, d.Detail = Healthy, "its job ended well: "+runs[last].URL
	default:
		d.Health, d.Detail = Broken, fmt.Sprintf("its job ended in %s: %s", runs[last].Conclusion, runs[last].URL)
		d.Fix = "mend what that page names, and run the job again"
	}
	return d
}
