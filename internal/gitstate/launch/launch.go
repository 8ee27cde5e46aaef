// Package launch starts the git processes that opening a repository takes. It
// imports no library, so it can run before they are initialised.
package launch

import (
	"context"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/git-pdca/gh-pdca/internal/proc"
)

// OriginHead names origin's default branch.
const OriginHead = "refs/remotes/origin/HEAD"

// ours makes git read real objects and take paths as they are written.
var ours = []string{"GIT_NO_REPLACE_OBJECTS=1", "GIT_LITERAL_PATHSPECS=1", "GIT_OPTIONAL_LOCKS=0"}

// Place is where git runs.
type Place struct {
	Dir string
	Env []string
}

// Discover returns a line each for the object format, whether the clone is
// shallow, the git directory, the common one and the top. Then come the refs
// that HEAD and OriginHead name, up to the first that does not resolve.
func (p Place) Discover(ctx context.Context) ([]byte, error) {
	return proc.Output(ctx, proc.Cmd{Dir: p.Dir, Env: p.Env, Argv: []string{
		"git", "rev-parse", "--show-object-format", "--is-shallow-repository", "--path-format=absolute",
		"--git-dir", "--git-common-dir", "--show-toplevel", "--symbolic-full-name", "--revs-only", "HEAD", OriginHead,
	}})
}

// Reader starts a reader of objects. It outlives an interrupt, so that a step in hand can be finished or undone.
func (p Place) Reader() (*proc.Pipe, error) {
	// Git streams a blob above the threshold, so one that we refuse is never held whole.
	argv := []string{"git", "-c", "core.bigFileThreshold=1m", "cat-file", "--batch-command", "--buffer"}
	return proc.Start(context.Background(), proc.Cmd{Argv: argv, Dir: p.Dir, Env: p.Env, Shielded: true})
}

// Launch is a Discover and a Reader that are under way. Each function waits for its own.
type Launch struct {
	Place
	Discovered  func() ([]byte, error)
	FirstReader func() (*proc.Pipe, error)
}

// In launches git in a directory, or in ours if that is "".
func In(ctx context.Context, dir string, env []string) *Launch {
	p := Place{Dir: dir, Env: slices.Concat(env, ours)}
	l := &Launch{Place: p, Discovered: sync.OnceValues(func() ([]byte, error) { return p.Discover(ctx) }), FirstReader: sync.OnceValues(p.Reader)}
	go l.Discovered()  //nolint:errcheck // The next call returns it.
	go l.FirstReader() //nolint:errcheck // The next call returns it.
	return l
}

var early atomic.Pointer[Launch]

// Early does the work of the first call of Here ahead of it.
func Early() { early.Store(In(context.Background(), "", os.Environ())) }

// Here launches git in our own directory and environment.
func Here(ctx context.Context) *Launch {
	if l := early.Swap(nil); l != nil {
		return l
	}
	return In(ctx, "", os.Environ())
}
