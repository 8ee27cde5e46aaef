package githubtest

import (
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/forge/github"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// DefaultBranch is every repository's default branch.
const DefaultBranch = "main"

// Repo is a repository on a Hub.
type Repo struct {
	// Name is "<owner>/<repo>", and Dir the bare repository.
	Name, Dir string

	hub      *Hub
	stamp    stamp
	roles    map[string]Role
	required []string
	queue    bool
	// bypass lets admins merge with the rules unmet.
	bypass   bool
	issues   []*Issue
	statuses map[record.ObjectID][]status
	runs     []*run
	// lagged is all that a filtered listing knows of the runs, while lagging is set.
	lagged              []*run
	lagging, holdsForks bool
	// disabled names the file of a workflow that was turned off.
	disabled string
	// classic says that the required checks are branch protection's, and not a ruleset's.
	classic bool
	// public lets every token fetch.
	public bool
	// free says that the repository is private, on a plan that gives those no rules.
	free bool
	// allRuled says that a ruleset wants signed commits on every branch.
	allRuled bool
}

type status struct {
	forge.Status
	stamp
	by string
}

const bareConfig = `[core]
	bare = true
	fsync = none
	createObject = rename
[pack]
	threads = 1
[receive]
	hideRefs = refs/pull
	autogc = false
[maintenance]
	auto = false
[uploadpack]
	allowAnySHA1InWant = true
	allowFilter = true
`

// NewRepo makes the empty repository "<owner>/<repo>", whose owner is its admin.
func (h *Hub) NewRepo(name string) *Repo {
	defer h.lock()()
	r := &Repo{
		Name:     name,
		Dir:      h.path(name + ".git"),
		hub:      h,
		stamp:    h.stamp(),
		statuses: map[record.ObjectID][]status{},
	}
	r.roles = map[string]Role{r.owner(): Admin}
	_, err := git(h.dir, "init", "--bare", "--template=", "-b", DefaultBranch, r.Dir)
	h.must(err)
	h.must(os.WriteFile(filepath.Join(r.Dir, "config"), []byte(bareConfig), 0o600))
	h.repos[strings.ToLower(name)] = r
	return r
}

// Repo returns the repository "<owner>/<repo>", or nil.
func (h *Hub) Repo(name string) *Repo {
	defer h.lock()()
	return h.repos[strings.ToLower(name)]
}

// Fork copies the repository's branches to a new one that login owns.
func (r *Repo) Fork(login string) *Repo {
	fork := r.hub.NewRepo(login + "/" + r.short())
	fork.Git("fetch", r.Dir, "refs/heads/*:refs/heads/*")
	return fork
}

func (r *Repo) owner() string { return path.Dir(r.Name) }
func (r *Repo) short() string { return path.Base(r.Name) }

// Hub returns the hub that the repository is on.
func (r *Repo) Hub() *Hub { return r.hub }

// Remote is the URL with which login fetches and pushes.
func (r *Repo) Remote(login string) string {
	return strings.Replace(r.hub.URL, "://", "://git:"+Token(login)+"@", 1) + "/" + r.Name + ".git"
}

// Client returns an API client that acts as login.
func (r *Repo) Client(login string) *github.Client {
	client, err := github.New(r.hub.API, Token(login), forge.Repo{Owner: r.owner(), Name: r.short()})
	r.hub.must(err)
	return client
}

// Grant gives a person a role.
func (r *Repo) Grant(login string, role Role) {
	defer r.hub.lock()()
	r.roles[login] = role
}

// JobToken returns a workflow's token with scopes such as "statuses:write".
func (r *Repo) JobToken(scopes ...string) string {
	defer r.hub.lock()()
	token := fmt.Sprintf("job-token-%d", r.hub.stamp().id)
	r.hub.jobs[token] = actor{login: Bot, repo: r, scopes: scopes}
	return token
}

// Require adds required checks to the default branch, which then takes no pushes. Admins may bypass them.
func (r *Repo) Require(checks ...string) {
	defer r.hub.lock()()
	r.bypass = true
	r.hub.must(r.require(checks))
}

func (r *Repo) require(checks []string) error {
	r.required = append(r.required, checks...)
	return r.refusePushes("update", `[ "$1" != refs/heads/`+DefaultBranch+` ]`)
}

// RuleAllBranches adds a ruleset that wants signed commits on every branch, which no push has.
func (r *Repo) RuleAllBranches() {
	defer r.hub.lock()()
	r.allRuled = true
	r.hub.must(r.refusePushes("pre-receive", "false"))
}

// UseFreePlan makes the repository a private one of an account that does not pay.
func (r *Repo) UseFreePlan() {
	defer r.hub.lock()()
	r.free = true
}

// UseClassicProtection moves the required checks from a ruleset to branch protection.
func (r *Repo) UseClassicProtection() {
	defer r.hub.lock()()
	r.classic = true
}

// refusePushes installs a hook that refuses as a ruleset does, unless a shell command succeeds.
func (r *Repo) refusePushes(hook, unless string) error {
	script := "#!/bin/sh\n" + unless + " || { echo 'error: GH013: Repository rule violations found' >&2; exit 1; }\n"
	if err := os.MkdirAll(filepath.Join(r.Dir, "hooks"), 0o700); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(r.Dir, "hooks", hook), []byte(script), 0o700)
}

// Release offers a file for download with a release, and makes the repository public.
func (r *Repo) Release(tag, asset string, data []byte) {
	defer r.hub.lock()()
	r.public = true
	file := r.hub.path(r.Name + "/releases/download/" + tag + "/" + asset)
	r.hub.must(os.MkdirAll(filepath.Dir(file), 0o700))
	r.hub.must(os.WriteFile(file, data, 0o600))
}

// Git runs git in the bare repository and returns its trimmed output.
func (r *Repo) Git(args ...string) string {
	out, err := git(r.Dir, args...)
	r.hub.must(err)
	return out
}

// tip returns the commit that a ref names, or "".
func (r *Repo) tip(ref string) record.ObjectID {
	// Most questions are about a branch, which has a file of its own unless a test has packed the refs.
	if strings.HasPrefix(ref, "refs/heads/") {
		if id, err := os.ReadFile(filepath.Join(r.Dir, ref)); err == nil {
			return record.ObjectID(strings.TrimSpace(string(id)))
		}
	}
	out, _ := git(r.Dir, "rev-parse", "--verify", "--quiet", ref+"^{commit}")
	return record.ObjectID(out)
}

// Status returns the latest status of a context on a revision, or the zero Status.
func (r *Repo) Status(rev, context string) forge.Status {
	defer r.hub.lock()()
	return r.status(r.tip(rev), context)
}

func (r *Repo) status(commit record.ObjectID, context string) forge.Status {
	for _, s := range slices.Backward(r.statuses[commit]) {
		if strings.EqualFold(s.Context, context) {
			return s.Status
		}
	}
	return forge.Status{}
}

// SetStatus posts a status on a revision, as other CI would.
func (r *Repo) SetStatus(rev, context string, state forge.State) {
	defer r.hub.lock()()
	commit := r.tip(rev)
	r.statuses[commit] = append(r.statuses[commit], status{
		Status: forge.Status{Context: context, State: state},
		stamp:  r.hub.stamp(),
		by:     Bot,
	})
}

// unmet names a required check that has not passed on a commit. Where a status
// and a check run share the name, both must pass.
func (r *Repo) unmet(commit record.ObjectID) error {
	for _, name := range r.required {
		state := r.status(commit, name).State
		for _, job := range r.checkRuns(commit) {
			if job.Job == name && job.Conclusion != forge.Succeeded {
				state = forge.Failure
			} else if job.Job == name && state == "" {
				state = forge.Success
			}
		}
		if state != forge.Success {
			return refuse(405, "Repository rule violations found: required status check %q has not passed", name)
		}
	}
	return nil
}

// pushed brings every pull request up to date with the branches, after a push.
func (h *Hub) pushed() error {
	for _, name := range slices.Sorted(maps.Keys(h.repos)) {
		for _, issue := range h.repos[name].issues {
			if issue.pull != nil && issue.closed.IsZero() {
				if err := issue.pull.refresh(); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// DeleteBranch deletes a branch. As on GitHub, pull requests into it move to
// the base of the pull request that merged it.
func (r *Repo) DeleteBranch(branch string) {
	defer r.hub.lock()()
	for _, lower := range r.pulls() {
		if lower.from != r || lower.branch != branch || lower.mergeCommit == "" {
			continue
		}
		for _, upper := range r.pulls() {
			if upper.base == branch && upper.closed.IsZero() {
				r.hub.must(upper.retarget(lower.base))
			}
		}
	}
	r.Git("update-ref", "-d", "refs/heads/"+branch)
}
