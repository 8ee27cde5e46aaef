// Package gitstate is the only route to git. The git binary owns discovery,
// config, refs, the index, commits and transport, so every repository layout
// that git opens works here too. Objects come from `git cat-file --batch-command`.
package gitstate

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gitstate/launch"
	"github.com/git-pdca/gh-pdca/internal/proc"
)

// Repo is one checkout of a repository. It is safe for concurrent use.
type Repo struct {
	// Top is the root of the checkout.
	Top string
	// GitDir belongs to this checkout; CommonDir is shared by all of them.
	GitDir, CommonDir string
	Shallow           bool
	// Branch was checked out when the Repo was opened. It is empty when HEAD is detached.
	Branch string

	originHead string
	env        []string
	objects    *objects
	memo       *memo
	config     func() (map[string]string, error)
	// awaitOrphans waits, once, for each git that has outlived a killed driver.
	awaitOrphans func()
}

// location is what git exports to a hook to say where the checkout is.
var location = []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_PREFIX"}

// Open finds the repository as git would from the current directory and
// environment, inside a hook too.
func Open(ctx context.Context) (*Repo, error) { return open(ctx, launch.Here(ctx)) }

// OpenDir opens the checkout that holds dir, whatever the environment says.
func OpenDir(ctx context.Context, dir string) (*Repo, error) {
	return open(ctx, launch.In(ctx, dir, proc.Without(os.Environ(), location...)))
}

// Init makes a repository on branch main in dir, with the given config.
func Init(ctx context.Context, dir string, config map[string]string) error {
	env := proc.Without(os.Environ(), location...)
	_, err := Run(ctx, proc.Cmd{Env: env, Argv: []string{"git", "init", "--quiet", "--initial-branch=main", "--object-format=sha1", "--", dir}})
	for key, value := range config {
		if err == nil {
			_, err = Run(ctx, proc.Cmd{Dir: dir, Env: env, Argv: []string{"git", "config", "--", key, value}})
		}
	}
	return err
}

func open(ctx context.Context, git *launch.Launch) (*Repo, error) {
	objects := newObjects(git)
	r, err := discover(ctx, git.Place, git.Discovered)
	if err != nil {
		_ = objects.close() // It failed for the same reason.
		return nil, err
	}
	r.objects, r.memo = objects, openMemo(filepath.Join(r.StateDir(), "cache", "memo"))
	r.config = sync.OnceValues(func() (map[string]string, error) { return r.readConfig(ctx) })
	r.awaitOrphans = sync.OnceFunc(func() { proc.AwaitWork(r.CommonDir, 5*time.Second) })
	return r, nil
}

// discover reads the answer to the place's Discover.
func discover(ctx context.Context, place launch.Place, answer func() ([]byte, error)) (*Repo, error) {
	dir, env := place.Dir, place.Env
	out, err := answer()
	if proc.ExitCode(err) > 0 {
		return nil, fault.Usagef("not in a git checkout that can be read (%w); run this inside one, or try: git pdca demo", err)
	} else if err != nil {
		return nil, fmt.Errorf("run git: %w", err)
	}
	fields := lines(out)
	if len(fields) < 5 || !filepath.IsAbs(fields[2]) {
		return nil, fault.Usagef("git pdca needs git %s or later", OldestGit)
	}
	if fields[0] != "sha1" {
		return nil, fault.Usagef("this repository uses SHA-256 object ids, and git pdca reads only SHA-1 repositories")
	}
	r := &Repo{Shallow: fields[1] == "true", GitDir: fields[2], CommonDir: fields[3], Top: fields[4]}
	for _, ref := range fields[5:] {
		if name, ok := strings.CutPrefix(ref, Heads); ok {
			r.Branch = name
		} else if name, ok := strings.CutPrefix(ref, Origin); ok {
			r.originHead = name
		}
	}
	if len(fields) == 5 {
		// HEAD names a branch that has no commit yet.
		out, err := Run(ctx, proc.Cmd{Dir: dir, Env: env, Argv: []string{"git", "symbolic-ref", "HEAD"}})
		if err != nil {
			return nil, err
		}
		r.Branch = strings.TrimPrefix(strings.TrimSpace(string(out)), Heads)
	}
	// Later commands run from Top, where a hook's relative paths would be wrong.
	r.env = append(proc.Without(env, location...), "GIT_DIR="+r.GitDir, "GIT_WORK_TREE="+r.Top)
	for _, entry := range env {
		if index, ok := strings.CutPrefix(entry, "GIT_INDEX_FILE="); ok {
			if !filepath.IsAbs(index) {
				index = filepath.Join(r.Top, index)
			}
			r.env = append(r.env, "GIT_INDEX_FILE="+index)
		}
	}
	return r, nil
}

// OldestGit is the oldest git that the tests run on.
const OldestGit = "2.39"

// Close stops the object reader.
func (r *Repo) Close() error {
	var saving sync.WaitGroup
	saving.Go(r.memo.save)
	defer saving.Wait()
	return r.objects.close()
}

// StateDir holds what is never committed: locks, caches, logs and run.json.
func (r *Repo) StateDir() string { return filepath.Join(r.CommonDir, "pdca") }

// Version returns git's version, such as "2.39.5".
func (r *Repo) Version(ctx context.Context) (string, error) {
	out, err := r.GitLine(ctx, "version")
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

// Config returns the value of a git config key, or "".
func (r *Repo) Config(key string) (string, error) {
	values, err := r.config()
	// Git lower-cases all of a key but its subsection.
	first, last := strings.Index(key, "."), strings.LastIndex(key, ".")
	return values[strings.ToLower(key[:first])+key[first:last]+strings.ToLower(key[last:])], err
}

// ConfigBool reads a key by git's rules for booleans. Unset is false.
func (r *Repo) ConfigBool(key string) (bool, error) {
	value, err := r.Config(key)
	return !slices.Contains([]string{"", "false", "no", "off", "0"}, strings.ToLower(value)), err
}

// SetConfig writes a key to the repository's config. This Repo's Config does not see it.
func (r *Repo) SetConfig(ctx context.Context, key, value string) error {
	_, err := r.Git(ctx, "config", "--local", "--", key, value)
	return err
}

func (r *Repo) readConfig(ctx context.Context) (map[string]string, error) {
	out, err := r.Git(ctx, "config", "--list", "-z")
	values := map[string]string{}
	for _, entry := range splitNUL(out) {
		key, value, ok := strings.Cut(entry, "\n")
		if !ok {
			value = "true"
		}
		values[key] = value
	}
	return values, err
}

// Identity returns the e-mail address that git would commit with.
func (r *Repo) Identity(ctx context.Context) (string, error) {
	out, err := r.GitLine(ctx, "var", "GIT_AUTHOR_IDENT")
	if proc.ExitCode(err) > 0 {
		return "", fault.Usagef("git does not know who you are; set user.name and user.email with git config")
	}
	_, rest, _ := strings.Cut(out, "<")
	email, _, _ := strings.Cut(rest, ">")
	return email, err
}

// command describes a git command in this checkout.
func (r *Repo) Command(args ...string) proc.Cmd {
	return proc.Cmd{Argv: append([]string{"git"}, args...), Dir: r.Top, Env: r.env}
}

// run runs a git command and names its verb in the error.
func Run(ctx context.Context, cmd proc.Cmd) ([]byte, error) {
	out, err := proc.Output(ctx, cmd)
	if err != nil {
		args := cmd.Argv[1:]
		for args[0] == "-c" {
			args = args[2:]
		}
		return out, fmt.Errorf("git %s: %w", args[0], err)
	}
	return out, nil
}

func (r *Repo) Git(ctx context.Context, args ...string) ([]byte, error) {
	return Run(ctx, r.Command(args...))
}

func (r *Repo) GitLine(ctx context.Context, args ...string) (string, error) {
	out, err := r.Git(ctx, args...)
	return strings.TrimSuffix(string(out), "\n"), err
}

// write runs a git command that takes a lock file. It finishes even if we are
// killed, so that no lock is left behind, and the next driver waits for it.
func (r *Repo) GitWrite(ctx context.Context, stdin []byte, args ...string) error {
	cmd := r.Command(args...)
	cmd.Stdin, cmd.Shielded = bytes.NewReader(stdin), true
	defer cmd.WorkIn(r.CommonDir)()
	_, err := Run(context.WithoutCancel(ctx), cmd)
	return err
}

func lines(out []byte) []string {
	return strings.FieldsFunc(string(out), func(c rune) bool { return c == '\n' })
}

func splitNUL(out []byte) []string {
	return strings.FieldsFunc(string(out), func(c rune) bool { return c == 0 })
}

// ErrNotFound means that a ref or a path is absent. What exists and cannot be
// read gives another error.
var ErrNotFound = errors.New("not found")

// EnvElsewhere is the environment for git in a directory that is not this checkout.
func (r *Repo) EnvElsewhere() []string { return proc.Without(r.env, location...) }
