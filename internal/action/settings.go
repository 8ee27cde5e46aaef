package action

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sethvargo/go-githubactions"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/render"
	"github.com/git-pdca/gh-pdca/internal/suggest"
)

// mode is the half of the work that a job does.
type mode string

const (
	modeAll     mode = "all"
	modeGates   mode = "gates"
	modeVerdict mode = "verdict"
)

// place is where the records go.
type place string

const (
	toLedger  place = "ledger"
	toBranch  place = "branch"
	toNowhere place = "none"
)

// settings are the step's inputs, and what the runner says of the run.
type settings struct {
	mode   mode
	commit place
	// token is for the API and the repository. ledgerToken is for any other repository on the server.
	token, ledgerToken string
	// workflow is the file whose runs' gate results are believed.
	workflow string

	repoName                  forge.Repo
	serverURL, apiURL, runURL string
	eventName, eventPath      string
	// workspace is where earlier steps may have checked out the repository.
	workspace, tempDir string
	// again is set when a person asked GitHub to run the job again.
	again bool
}

// requiredVariables are those that every runner sets. For the two addresses the
// library would assume github.com, which must not get another server's token.
var requiredVariables = []string{
	"GITHUB_REPOSITORY", "GITHUB_SERVER_URL", "GITHUB_API_URL",
	"GITHUB_EVENT_PATH", "GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY",
}

func readSettings(runner *githubactions.Action) (settings, error) {
	for _, name := range requiredVariables {
		if runner.Getenv(name) == "" {
			return settings{}, fault.Usagef("%s is not set; pdca-action runs only as a step of a workflow", name)
		}
	}
	run, err := runner.Context()
	if err != nil {
		return settings{}, fmt.Errorf("read the workflow's context: %w", err)
	}
	s := settings{
		token:     input(runner, "token"),
		serverURL: strings.TrimSuffix(run.ServerURL, "/"),
		apiURL:    run.APIURL,
		eventName: run.EventName,
		eventPath: run.EventPath,
		workspace: run.Workspace,
		tempDir:   runner.Getenv("RUNNER_TEMP"),
		again:     run.RunAttempt > 1,
	}
	if s.mode, err = choice(runner, "mode", modeAll, modeGates, modeVerdict); err != nil {
		return settings{}, err
	}
	if s.commit, err = choice(runner, "commit", toLedger, toBranch, toNowhere); err != nil {
		return settings{}, err
	}
	if s.repoName, err = forge.ParseRepo(run.Repository); err != nil {
		return settings{}, err
	}
	if s.token == "" {
		return settings{}, fault.Usagef("the input token is empty; leave it out to use the workflow's own")
	}
	s.ledgerToken = cmp.Or(input(runner, "ledger-token"), s.token)
	s.runURL = fmt.Sprintf("%s/%s/actions/runs/%d", s.serverURL, s.repoName, run.RunID)

	if s.mode == modeVerdict {
		s.workflow = cmp.Or(input(runner, "gates-workflow"), render.FileGatesWorkflow)
	} else {
		// This workflow runs the gates itself. The variable is "<owner>/<repo>/<file>@<ref>".
		file, _, _ := strings.Cut(runner.Getenv("GITHUB_WORKFLOW_REF"), "@")
		s.workflow = strings.TrimPrefix(file, s.repoName.String()+"/")
	}
	return s, nil
}

// input reads an input. action.yml spells its variables without hyphens, which some shells drop.
func input(runner *githubactions.Action, name string) string {
	return runner.GetInput(strings.ReplaceAll(name, "-", "_"))
}

// choice reads an input whose default is the first of the allowed values.
func choice[S ~string](runner *githubactions.Action, name string, allowed ...S) (S, error) {
	value := cmp.Or(S(strings.ToLower(input(runner, name))), allowed[0])
	if !slices.Contains(allowed, value) {
		return "", fault.Usagef("the input %s cannot be %q%s", name, value, suggest.Hint(value, allowed))
	}
	return value, nil
}
