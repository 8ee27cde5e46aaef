package githubtest

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/git-pdca/gh-pdca/internal/forge"
)

// Script is the testscript command "github". The first use starts a Hub.
//
//	github repo OWNER/REPO            make it, act as OWNER on it, and set $REMOTE
//	github fork LOGIN                 fork it, and set $FORK
//	github use OWNER/REPO             act on another repository, and set $REMOTE
//	github as LOGIN                   act as LOGIN: gh's token, $REMOTE and the commands below
//	github grant LOGIN ROLE           read, write or admin
//	github require CHECK...           protect main
//	github status REV CHECK STATE     post a status
//	github issue TITLE TEXT           file an issue
//	github pull HEAD BASE TEXT        open a pull request; HEAD may be OWNER:BRANCH
//	github edit N TEXT | retarget N BASE | close N [REASON]
//	github comment N TEXT | edit-comment N TEXT
//	github diff-comment N PATH LINE TEXT  add to the next review; LINE is 0 for a file, and -3 for old line 3
//	github review N APPROVED|CHANGES_REQUESTED|COMMENTED|DISMISSED [TEXT]
//	[!] github merge N METHOD         merge, squash or rebase; with "!", GitHub must refuse
//	[!] github bypass N METHOD        merge as an admin who overrides the rules
//	github move-reviews N             give every review the head as its commit
//	github runs hold|release          make the runs of forks wait for a maintainer, or no longer
//	github runs lag|crowd|expire      freeze filtered listings, fill a page, or delete runs and statuses
//	github rule-all-branches          add a ruleset that refuses every push
//	github classic                    protect main the classic way, in place of a ruleset
//	github free-plan                  make it a private repository that can have no rules
//	github disable [FILE]             turn off one workflow, or none
//	github delete-branch BRANCH
//	github fail 'METHOD /path' STATUS [TIMES] | mend
//	github meanwhile 'METHOD /path' ARG...  run git in the bare repository just before that request
//	github show N                     print the state, base, verdict, description and comments
//	github calls                      print the API requests since the last time
//	github git ARG...                 run git in the bare repository
//
// TEXT may be @FILE.
func Script(ts *testscript.TestScript, neg bool, args []string) {
	s := sessionOf(ts)
	arg := func(i int) string {
		if i >= len(args) {
			return ""
		}
		return args[i]
	}
	number := func(i int) int {
		n, _ := strconv.Atoi(arg(i))
		return n
	}
	text := func(i int) string {
		if file, ok := strings.CutPrefix(arg(i), "@"); ok {
			return ts.ReadFile(file)
		}
		return arg(i)
	}
	var refused error
	switch arg(0) {
	case "repo":
		s.repo = s.hub.NewRepo(arg(1))
		s.become(ts, s.repo.owner())
	case "fork":
		ts.Setenv("FORK", s.repo.Fork(arg(1)).Remote(arg(1)))
	case "use":
		s.repo = s.hub.Repo(arg(1))
		s.become(ts, s.login)
	case "as":
		s.become(ts, arg(1))
	case "grant":
		s.repo.Grant(arg(1), Role(arg(2)))
	case "require":
		s.repo.Require(args[1:]...)
	case "status":
		s.repo.SetStatus(arg(1), arg(2), forge.State(arg(3)))
	case "issue":
		s.repo.OpenIssue(s.login, arg(1), text(2))
	case "pull":
		s.repo.OpenPull(s.login, forge.NewPull{Title: arg(1), Head: arg(1), Base: arg(2), Body: text(3)})
	case "edit":
		s.repo.Pull(number(1)).Edit(text(2))
	case "retarget":
		s.repo.Pull(number(1)).Retarget(arg(2))
	case "close":
		s.repo.Issue(number(1)).Close(arg(2))
	case "comment":
		s.repo.Issue(number(1)).Comment(s.login, text(2))
	case "edit-comment":
		s.repo.Issue(number(1)).EditComment(s.login, text(2))
	case "diff-comment":
		s.repo.Pull(number(1)).CommentOnDiff(s.login, arg(2), number(3), text(4))
	case "review":
		s.repo.Pull(number(1)).Review(s.login, forge.ReviewState(arg(2)), text(3))
	case "merge":
		refused = s.repo.Pull(number(1)).Merge(s.login, forge.MergeMethod(arg(2)))
	case "bypass":
		refused = s.repo.Pull(number(1)).Bypass(s.login, forge.MergeMethod(arg(2)))
	case "move-reviews":
		s.repo.Pull(number(1)).MoveReviews()
	case "runs":
		map[string]func(){
			"hold":    func() { s.repo.HoldForks(true) },
			"release": func() { s.repo.HoldForks(false) },
			"lag":     s.repo.Lag,
			"crowd":   s.repo.Crowd,
			"expire":  s.repo.Expire,
		}[arg(1)]()
	case "rule-all-branches":
		s.repo.RuleAllBranches()
	case "classic":
		s.repo.UseClassicProtection()
	case "free-plan":
		s.repo.UseFreePlan()
	case "disable":
		s.repo.Disable(arg(1))
	case "delete-branch":
		s.repo.DeleteBranch(arg(1))
	case "fail":
		s.hub.Fail(Failure{Call: arg(1), Status: number(2), Times: number(3)})
	case "mend":
		s.hub.Mend()
	case "meanwhile":
		s.repo.Meanwhile(arg(1), args[2:]...)
	case "show":
		fmt.Fprint(ts.Stdout(), s.repo.Issue(number(1)).show())
	case "calls":
		fmt.Fprint(ts.Stdout(), strings.Join(append(s.hub.Calls(), ""), "\n"))
	case "git":
		fmt.Fprintln(ts.Stdout(), s.repo.Git(args[1:]...))
	default:
		ts.Fatalf("unknown github command %q", arg(0))
	}
	if refused != nil {
		fmt.Fprintln(ts.Stderr(), refused)
	}
	if neg != (refused != nil) {
		ts.Fatalf("GitHub's refusal is %v", refused)
	}
}

// ScriptRepo returns the repository that a script acts on, for other commands.
func ScriptRepo(ts *testscript.TestScript) *Repo { return sessionOf(ts).repo }

func (i *Issue) show() string {
	if i == nil {
		return "none\n"
	}
	var b strings.Builder
	if p := i.pull; p != nil {
		verdict := p.Verdict()
		fmt.Fprintf(&b, "state: %s\nbase: %s\nverdict: %s %s\n", p.State(), p.base, verdict.State, verdict.Description)
	}
	defer i.repo.hub.lock()()
	fmt.Fprintf(&b, "title: %s\n%s\n", i.title, i.body)
	for _, child := range i.children {
		fmt.Fprintf(&b, "sub-issue: %d\n", child.Number)
	}
	for _, c := range i.comments {
		fmt.Fprintf(&b, "comment by %s:\n%s\n", c.author, c.body)
	}
	return b.String()
}

// session is one script's hub. It is also the hub's T.
type session struct {
	*testscript.TestScript
	hub   *Hub
	repo  *Repo
	login string
	// errs come from the server's goroutines, and fail the script at its end.
	errs chan error
}

var sessions sync.Map

func sessionOf(ts *testscript.TestScript) *session {
	if s, ok := sessions.Load(ts); ok {
		return s.(*session)
	}
	s := &session{TestScript: ts, errs: make(chan error, 1)}
	ts.Defer(func() {
		sessions.Delete(ts)
		if len(s.errs) > 0 {
			panic(<-s.errs)
		}
	})
	s.hub = New(s)
	sessions.Store(ts, s)
	return s
}

func (s *session) become(ts *testscript.TestScript, login string) {
	s.login = login
	for _, entry := range s.hub.Env(login) {
		name, value, _ := strings.Cut(entry, "=")
		ts.Setenv(name, value)
	}
	ts.Setenv("REMOTE", s.repo.Remote(login))
}

func (s *session) Cleanup(f func()) { s.Defer(f) }

func (s *session) Errorf(format string, args ...any) {
	select {
	case s.errs <- fmt.Errorf(format, args...):
	default:
	}
}

func (s *session) TempDir() string {
	dir, err := os.MkdirTemp("", "githubtest")
	s.Check(err)
	s.Defer(func() { _ = os.RemoveAll(dir) }) // What is left is in the system's temporary directory.
	return dir
}
