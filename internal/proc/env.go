package proc

import (
	"os"
	"slices"
	"strings"
)

// gitLocation lists what `git rev-parse --local-env-vars` prints. Git exports
// these to hooks, and they would point a child's git at our repository.
var gitLocation = []string{
	"GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_COMMON_DIR", "GIT_CONFIG", "GIT_CONFIG_COUNT", "GIT_CONFIG_PARAMETERS",
	"GIT_DIR", "GIT_GRAFT_FILE", "GIT_IMPLICIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_INTERNAL_SUPER_PREFIX",
	"GIT_NO_REPLACE_OBJECTS", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX", "GIT_REPLACE_REF_BASE", "GIT_SHALLOW_FILE",
	"GIT_WORK_TREE",
}

// authority lists what would let a child accept a change, or steer a workflow.
var authority = []string{
	"SSH_AUTH_SOCK", "SSH_AGENT_PID", "GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN",
	"GITHUB_ENV", "GITHUB_OUTPUT", "GITHUB_PATH", "GITHUB_STATE", "GITHUB_STEP_SUMMARY",
}

var withheldPrefixes = []string{"PDCA_", "INPUT_", "ACTIONS_", "GIT_CONFIG_KEY_", "GIT_CONFIG_VALUE_"}

// cacheService lists what a build cache needs to reach GitHub's. A step has these only if the workflow exports them.
var cacheService = []string{
	"ACTIONS_CACHE_URL",
	"ACTIONS_CACHE_SERVICE_V2",
	"ACTIONS_RESULTS_URL",
	"ACTIONS_RUNTIME_URL",
	"ACTIONS_RUNTIME_TOKEN",
}

// UntrustedEnv is our environment as gates and runners get it: without git's
// location, the approver's credentials, a workflow's controls, or the
// variables of an enclosing gate.
func UntrustedEnv() []string {
	// What these runs put in the cache, no run of the default branch reads.
	hasOwnCache := slices.Contains([]string{"pull_request", "merge_group"}, os.Getenv("GITHUB_EVENT_NAME"))
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		name = strings.ToUpper(name)
		if hasOwnCache && slices.Contains(cacheService, name) {
			return false
		}
		return slices.Contains(gitLocation, name) || slices.Contains(authority, name) ||
			slices.ContainsFunc(withheldPrefixes, func(p string) bool { return strings.HasPrefix(name, p) })
	})
}

// Without returns a copy of env that lacks the named variables.
func Without(env []string, names ...string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(names, name)
	})
}
