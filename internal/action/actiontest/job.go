package actiontest

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/git-pdca/gh-pdca/internal/forge/github/githubtest"
	"github.com/git-pdca/gh-pdca/internal/workflow"
)

// Job is a job whose last step is the Action.
type Job struct {
	// Workflow is the path of the workflow's file.
	Workflow string
	// Permissions map a scope to "read" or "write".
	Permissions map[string]string
	// Checkout makes a shallow checkout first, which leaves its token behind.
	Checkout bool
	Inputs   map[string]string
	// Condition is the job's `if`, and Title the workflow's `run-name`.
	Condition, Title string
	// Again is a job that a person reran.
	Again bool
}

// Shipped returns the job of a workflow that `init` writes, as that file has it.
func Shipped(file string) (Job, error) {
	type permissions map[string]string
	var parsed struct {
		RunName     string `yaml:"run-name"`
		Permissions permissions
		Jobs        map[string]struct {
			If          string
			Permissions permissions
			Steps       []struct {
				Uses string
				With map[string]string
			}
		}
	}
	err := yaml.Unmarshal(workflow.New(file, workflow.Site{Action: "acme/gh-pdca@v1"}), &parsed)
	job := Job{Workflow: file, Permissions: parsed.Permissions, Title: parsed.RunName}
	for _, only := range parsed.Jobs {
		job.Condition = only.If
		if only.Permissions != nil {
			job.Permissions = only.Permissions
		}
		for _, step := range only.Steps {
			job.Checkout, job.Inputs = job.Checkout || strings.HasPrefix(step.Uses, "actions/checkout"), step.With
		}
	}
	return job, err
}

// Token returns the job's token, which for a fork's own event only reads.
func (job Job) Token(repo *githubtest.Repo, event githubtest.Event) string {
	var scopes []string
	for scope, level := range job.Permissions {
		if event.From() != repo && event.Name != "pull_request_target" {
			level = "read"
		}
		scopes = append(scopes, scope+":"+level)
	}
	return repo.JobToken(scopes...)
}

// OneStep returns a job that does everything in one step.
func OneStep() Job {
	return Job{
		Workflow: ".github/workflows/loop.yml",
		Checkout: true,
		Inputs:   map[string]string{},
		Permissions: map[string]string{
			"actions": "read", "checks": "read", "contents": "write", "pull-requests": "write", "statuses": "write",
		},
	}
}
