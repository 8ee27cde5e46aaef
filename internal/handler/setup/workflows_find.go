package setup

import (
	"context"
	"errors"
	"path"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// installed names the workflow files that use the Action, by the half of the work
// that each does. They are the same file where one job does both, and "" if there is none.
type installed struct{ gates, verdict string }

// workflowFile is as much of a workflow as tells whether it uses the Action.
type workflowFile struct {
	Jobs map[string]struct{ Steps []workflowStep }
}

type workflowStep struct {
	Uses string
	With struct{ Mode string }
}

// pushedWorkflows fetches the default branch, and reads which of its workflows use the Action.
func pushedWorkflows(ctx context.Context, p *load.Project) (installed, error) {
	if err := p.Repo.FetchBranches(ctx, p.Default.Name); err != nil {
		return installed{}, err
	}
	pushed, err := p.Repo.FindBranch(p.Default.Name, gitstate.Origin)
	if errors.Is(err, gitstate.ErrNotFound) {
		return installed{}, nil
	}
	if err != nil {
		return installed{}, err
	}
	return findWorkflows(p, pushed.Tip.Tree)
}

// findWorkflows reads which of a tree's workflows use the Action.
func findWorkflows(p *load.Project, tree record.ObjectID) (installed, error) {
	const dir = ".github/workflows"
	var (
		files []string
		blobs []record.ObjectID
		found installed
	)
	err := p.Repo.Walk(tree, dir, func(name string, e gitstate.Entry) bool {
		if ext := path.Ext(name); !e.IsTree() && (ext == ".yml" || ext == ".yaml") {
			files, blobs = append(files, dir+"/"+name), append(blobs, e.ID)
		}
		return false
	})
	if err != nil {
		return found, err
	}
	err = p.Repo.Blobs(blobs, record.MaxSize, func(i int, data []byte) {
		var workflow workflowFile
		_ = yaml.Unmarshal(data, &workflow) // What GitHub cannot read, it does not run.
		for _, job := range workflow.Jobs {
			for _, step := range job.Steps {
				found.note(files[i], step)
			}
		}
	})
	return found, err
}

// note takes in one step. A copy of the Action may have any name, so its mode tells too.
func (found *installed) note(file string, step workflowStep) {
	switch mode := strings.ToLower(step.With.Mode); {
	case mode == "gates":
		found.gates = file
	case mode == "verdict":
		found.verdict = file
	case (mode == "" || mode == "all") && strings.Contains(strings.ToLower(step.Uses), "pdca"):
		found.gates, found.verdict = file, file
	}
}
