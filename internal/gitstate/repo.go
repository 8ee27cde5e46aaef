// Package gitstate is the route to a git repository. The git binary owns discovery, config, refs, the index and
// transport, so every layout that git opens works here too. Objects are in the package objects.
package gitstate

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/git-pdca/gh-pdca/internal/atomicfile"
	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gitstate/gitcmd"
	"github.com/git-pdca/gh-pdca/internal/gitstate/objects"
	"github.com/git-pdca/gh-pdca/internal/proc"
)

// OldestGit is the oldest git that the tests run on.
const OldestGit = "2.39"

// Repo is one checkout of a repository. Its own methods are about the checkout and the local branches;
// each embedded part has another job. It is safe for concurrent use.
type Repo struct {
	// Top is the root of the checkout.
	Top string
	// GitDir belongs to this checkout; CommonDir is shared by all of them.
	GitDir, CommonDir string
	// Branch was checked out when the Repo was opened. It is empty when HEAD is detached.
	Branch string
	// Git runs git in this checkout.
	Git gitcmd.Git

	*objects.Store
	Settings
	Graph
	Rewriter
	Remotes
	Hooks

	// originHead is the branch that origin/HEAD names, or "".
	originHead string
	// awaitOrphans waits, once, for each git that has outlived a killed driver.
	awaitOrphans func()
}

// locationVars is what git exports to a hook to say where the checkout is.
var locationVars = []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_PREFIX"}

// Open finds the repository as git would from the current directory and environment, inside a hook too.
func Open(ctx context.Context) (*Repo, error) { return open(ctx, gitIn("", os.Environ())) }

// OpenDir opens the checkout that holds dir, whatever the environment says.
func OpenDir(ctx context.Context, dir string) (*Repo, error) {
	return open(ctx, gitIn(dir, proc.Without(os.Environ(), locationVars...)))
}

// gitIn makes git read real objects, and take paths as they are written.
func gitIn(dir string, env []string) gitcmd.Git {
	git := gitcmd.Git{Dir: dir, Env: env}
	return git.WithEnv("GIT_NO_REPLACE_OBJECTS=1", "GIT_LITERAL_PATHSPECS=1", "GIT_OPTIONAL_LOCKS=0")
}

func open(ctx context.Context, git gitcmd.Git) (*Repo, error) {
	// The reader finds the repository by itself, so it starts while we do the same.
	reader := objects.StartReader(git)
	r, err := discover(ctx, git)
	if err != nil {
		_ = reader.Close() // It failed for the same reason.
		return nil, err
	}
	r.awaitOrphans = sync.OnceFunc(r.Git.AwaitWrites)
	r.assemble(objects.NewStore(reader, r.Git), newSettings(ctx, r.Git))
	return r, nil
}

// Sibling opens the checkout in dir, which must be of the same repository.
// It shares this Repo's objects and config, and is not closed.
func (r *Repo) Sibling(ctx context.Context, dir string) (*Repo, error) {
	other, err := discover(ctx, gitcmd.Git{Dir: dir, Env: proc.Without(r.Git.Env, locationVars...)})
	if err != nil {
		return nil, err
	}
	other.awaitOrphans = r.awaitOrphans
	other.assemble(r.Store, Settings{git: other.Git, values: r.values})
	return other, nil
}

// assemble gives a discovered Repo its parts.
func (r *Repo) assemble(store *objects.Store, settings Settings) {
	r.Store = store
	r.Settings = settings
	r.Graph = Graph{git: r.Git, store: store, Shallow: r.Shallow}
	r.Rewriter = Rewriter{git: r.Git, store: store, settings: settings}
	r.Remotes = Remotes{git: r.Git, store: store, settings: settings, awaitOthers: sync.OnceFunc(r.Git.AwaitExchanges)}
	r.Hooks = Hooks{git: r.Git, gitDir: r.GitDir, settings: settings}
}

// discover asks git where the checkout is.
func discover(ctx context.Context, git gitcmd.Git) (*Repo, error) {
	// Git prints a line for each option. Then come the refs that HEAD and origin/HEAD name,
	// up to the first that does not resolve.
	out, err := proc.Output(ctx, git.Cmd(
		"rev-parse", "--show-object-format", "--is-shallow-repository", "--path-format=absolute",
		"--git-dir", "--git-common-dir", "--show-toplevel",
		"--symbolic-full-name", "--revs-only", "HEAD", Origin+"HEAD",
	))
	if proc.ExitCode(err) > 0 {
		return nil, fault.Usagef(
			"not in a git checkout that can be read (%w); run this inside one, or try: git pdca demo", err)
	}
	if err != nil {
		return nil, fmt.Errorf("run git: %w", err)
	}
	lines := strings.Split(strings.TrimSuffix(string(out), "\n"), "\n")
	if len(lines) < 5 || !filepath.IsAbs(lines[2]) {
		return nil, fault.Usagef("git pdca needs git %s or later", OldestGit)
	}
	if lines[0] != "sha1" {
		return nil, fault.Usagef("this repository uses SHA-256 object ids, and git pdca reads only SHA-1 repositories")
	}
	r := &Repo{GitDir: lines[2], CommonDir: lines[3], Top: lines[4]}
	r.Shallow = lines[1] == "true"
	r.Git = gitcmd.Git{Dir: r.Top, Env: r.absoluteEnv(git.Env), CommonDir: r.CommonDir}

	refs := lines[5:]
	if len(refs) == 0 {
		// HEAD names a branch that has no commit yet.
		refs, err = git.Lines(ctx, "symbolic-ref", "HEAD")
		if err != nil {
			return nil, err
		}
	}
	for _, ref := range refs {
		if name, ok := strings.CutPrefix(ref, Heads); ok {
			r.Branch = name
		}
		if name, ok := strings.CutPrefix(ref, Origin); ok {
			r.originHead = name
		}
	}
	return r, nil
}

// absoluteEnv says where the checkout is by absolute paths. Commands run from Top,
// where the relative paths that git gives a hook would be wrong.
func (r *Repo) absoluteEnv(env []string) []string {
	absolute := append(proc.Without(env, locationVars...), "GIT_DIR="+r.GitDir, "GIT_WORK_TREE="+r.Top)
	for _, entry := range env {
		index, ok := strings.CutPrefix(entry, "GIT_INDEX_FILE=")
		if !ok {
			continue
		}
		if !filepath.IsAbs(index) {
			index = filepath.Join(r.Top, index)
		}
		absolute = append(absolute, "GIT_INDEX_FILE="+index)
	}
	return absolute
}

// StateDir holds what is never committed: locks, caches, logs and run.json.
func (r *Repo) StateDir() string { return filepath.Join(r.CommonDir, "pdca") }

// DiskFull reports whether the repository's disk has next to no room. Git often
// says only that it could not write.
func (r *Repo) DiskFull() bool {
	dir, err := os.MkdirTemp(r.CommonDir, ".tmp-")
	if err == nil {
		defer os.RemoveAll(dir)
		// A ref takes a few directories, a lock file and a log.
		err = atomicfile.WritePrivate(filepath.Join(dir, "a", "b", "c", "d", "probe"), make([]byte, 64<<10))
	}
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT)
}

// Version returns git's version, such as "2.39.5".
func (r *Repo) Version(ctx context.Context) (string, error) {
	out, err := r.Git.Line(ctx, "version")
	return strings.TrimPrefix(out, "git version "), err
}

// AtLeast compares the major and minor numbers of two versions of git.
func AtLeast(version, least string) bool {
	numbers := func(version string) []int {
		n := make([]int, 2)
		_, _ = fmt.Sscanf(version, "%d.%d", &n[0], &n[1]) // What is no version is the oldest.
		return n
	}
	return slices.Compare(numbers(version), numbers(least)) >= 0
}
