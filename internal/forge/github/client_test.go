package github_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/forge/github"
	"github.com/git-pdca/gh-pdca/internal/forge/github/githubtest"
	"github.com/git-pdca/gh-pdca/internal/testenv"
)

func TestMain(m *testing.M) { os.Exit(testenv.Run(m)) }

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// seeded returns a repository with the branches main and fix, and a way to push a commit to a branch.
func seeded(t *testing.T) (*githubtest.Hub, *githubtest.Repo, func(branch, file string) error) {
	t.Helper()
	hub, dir := githubtest.New(t), t.TempDir()
	repo := hub.NewRepo("acme/app")
	push := func(branch, file string) error {
		must(0, os.WriteFile(filepath.Join(dir, file), []byte(branch), 0o600))(t)
		cmd := exec.Command(
			"sh",
			"-c",
			`git init -q && git add . && git commit -qm "$2" && git push -q "$0" "HEAD:refs/heads/$1"`,
			repo.Remote("acme"),
			branch,
			file,
		)
		cmd.Dir = dir
		if out, err := cmd.CombinedOutput(); err != nil {
			return errors.New(string(out))
		}
		return nil
	}
	must(0, errors.Join(push("main", "a"), push("fix", "b")))(t)
	return hub, repo, push
}

func TestListsReadEveryPage(t *testing.T) {
	hub := githubtest.New(t)
	repo := hub.NewRepo("acme/app")
	issue := repo.OpenIssue("acme", "Bug", "")
	for i := range 201 {
		issue.Comment("acme", strconv.Itoa(i))
	}
	comments := must(repo.Client("acme").Comments(t.Context(), 1))(t)
	if calls := len(hub.Calls()); len(comments) != 201 || comments[200].Body != "200" || calls != 3 {
		t.Errorf("got %d comments in %d calls", len(comments), calls)
	}
}

func TestRetries(t *testing.T) {
	reset := func(in time.Duration) map[string]string {
		return map[string]string{
			"X-RateLimit-Remaining": "0",
			"X-RateLimit-Reset":     fmt.Sprint(time.Now().Add(in).Unix()),
		}
	}
	for name, tc := range map[string]struct {
		failure     githubtest.Failure
		post        bool
		calls       int
		least, most time.Duration
		err         string
	}{
		"retry-after is obeyed":            {failure: githubtest.Failure{Status: 403, Times: 1, Header: map[string]string{"Retry-After": "7"}}, post: true, calls: 2, least: 7 * time.Second, most: 7 * time.Second},
		"a near reset is awaited":          {failure: githubtest.Failure{Status: 403, Times: 1, Header: reset(time.Minute)}, calls: 2, least: 30 * time.Second, most: 61 * time.Second},
		"a far reset is reported":          {failure: githubtest.Failure{Status: 403, Header: reset(time.Hour)}, calls: 1, err: "rate limit is spent; try again in"},
		"a bare limit backs off":           {failure: githubtest.Failure{Status: 429}, calls: 3, least: 3 * time.Minute, most: 3 * time.Minute, err: "rate limit"},
		"a refusal is not a limit":         {failure: githubtest.Failure{Status: 403}, calls: 1, err: "HTTP 403"},
		"a broken read is repeated":        {failure: githubtest.Failure{Status: 502, Times: 2}, calls: 3, most: time.Second},
		"a broken write is never repeated": {failure: githubtest.Failure{Status: 502, Times: 1}, post: true, calls: 1, err: "HTTP 502"},
		"retries are bounded":              {failure: githubtest.Failure{Status: 502}, calls: 4, most: 2 * time.Second, err: "HTTP 502"},
	} {
		t.Run(name, func(t *testing.T) {
			hub := githubtest.New(t)
			repo := hub.NewRepo("acme/app")
			repo.OpenIssue("acme", "Bug", "")
			client := repo.Client("acme")
			waited := client.CountWaits()
			hub.Fail(tc.failure)
			var err error
			if tc.post {
				_, err = client.AddComment(t.Context(), 1, "hello")
			} else {
				_, err = client.Issue(t.Context(), 1)
			}
			if (err == nil) != (tc.err == "") ||
				err != nil && (!strings.Contains(err.Error(), tc.err) || fault.KindOf(err) != fault.Infra) {
				t.Errorf("error is %v, want %q", err, tc.err)
			}
			if calls := len(hub.Calls()); calls != tc.calls || *waited < tc.least || *waited > tc.most {
				t.Errorf("made %d calls and waited %s", calls, *waited)
			}
		})
	}
}

func TestRefusalsAreTheForgesErrors(t *testing.T) {
	spent := map[string]string{"Retry-After": "3600"}
	for _, tc := range []struct {
		failure             githubtest.Failure
		notFound, forbidden bool
	}{
		{failure: githubtest.Failure{Status: 404}, notFound: true},
		{failure: githubtest.Failure{Status: 410}, notFound: true},
		{failure: githubtest.Failure{Status: 403}, forbidden: true},
		{failure: githubtest.Failure{Status: 403, Header: spent}},
		{failure: githubtest.Failure{Status: 401}},
	} {
		hub := githubtest.New(t)
		client := hub.NewRepo("acme/app").Client("acme")
		hub.Fail(tc.failure)
		_, err := client.Issue(t.Context(), 1)
		if err == nil {
			t.Fatalf("%+v gave no error", tc.failure)
		}
		if errors.Is(err, forge.ErrNotFound) != tc.notFound || errors.Is(err, forge.ErrForbidden) != tc.forbidden {
			t.Errorf("%+v gave %v", tc.failure, err)
		}
	}
}

func TestGraphQLRepeatsABrokenCallButNotARefusedOne(t *testing.T) {
	hub := githubtest.New(t)
	client := hub.NewRepo("acme/app").Client("acme")
	client.CountWaits()
	hub.Fail(githubtest.Failure{Status: 502, Times: 1})
	_, err := client.Shifts(t.Context(), 1)
	if !strings.Contains(fmt.Sprint(err), "Could not resolve") {
		t.Errorf("error is %v", err)
	}
	if diff := cmp.Diff([]string{"POST /graphql", "POST /graphql"}, hub.Calls()); diff != "" {
		t.Error(diff)
	}
}

func TestMergeIsRefusedUntilTheRulesAreMet(t *testing.T) {
	for method, want := range map[forge.MergeMethod]string{forge.MergeCommit: "5", forge.Squash: "2", forge.Rebase: "4"} {
		t.Run(string(method), func(t *testing.T) {
			_, repo, push := seeded(t)
			ctx, client := t.Context(), repo.Client("acme")
			must(0, client.Protect(ctx))(t)
			if diff := cmp.Diff([]string{forge.LoopContext}, must(client.RequiredChecks(ctx, "main"))(t)); diff != "" {
				t.Error(diff)
			}
			pull := must(
				client.CreatePull(ctx, forge.NewPull{Title: "Fix", Head: "acme:fix", Base: "main", Draft: true}),
			)(
				t,
			)
			refused := func(why string) {
				t.Helper()
				if _, err := client.Merge(ctx, 1, pull.Head.Commit, method); fault.KindOf(err) != fault.Held ||
					!strings.Contains(err.Error(), why) {
					t.Fatalf("error is %v, want a hold for %q", err, why)
				}
			}
			refused("draft")
			must(0, client.SetDraft(ctx, pull, false))(t)
			refused("pdca/loop")
			if err := push("main", "c"); err == nil || !strings.Contains(err.Error(), "GH013") {
				t.Fatalf("a push to main gave %v", err)
			}
			must(0, push("fix", "d"))(t)
			refused("Head branch was modified")
			pull = must(client.Pull(ctx, 1))(t)
			must(
				0,
				client.SetStatus(ctx, pull.Head.Commit, forge.Status{Context: forge.LoopContext, State: forge.Success}),
			)(
				t,
			)
			tip := must(client.Merge(ctx, 1, pull.Head.Commit, method))(t)
			pull = must(client.Pull(ctx, 1))(t)
			if got := repo.Git("rev-list", "--count",
				"main"); !pull.Merged() || pull.MergeCommit != tip || pull.MergedBy.Login != "acme" ||
				got != want {
				t.Errorf("main has %s commits after %+v", got, pull)
			}
		})
	}
}

func TestReadsWhatPeopleDidOnAPullRequest(t *testing.T) {
	_, repo, push := seeded(t)
	must(0, push("next", "c"))(t)
	repo.Grant("writer", githubtest.Write)
	ctx, client := t.Context(), repo.Client("writer")
	pull := repo.OpenPull("outsider", forge.NewPull{Title: "Next", Head: "next", Base: "main"})
	if shifts := must(client.Shifts(ctx, 1))(t); shifts != (forge.Shifts{}) {
		t.Errorf("a new pull request has shifts %v", shifts)
	}
	must(client.EditPull(ctx, 1, forge.PullEdit{Body: "Why"}))(t)
	pull.Review("writer", forge.Approved, "")
	pull.CommentOnDiff("writer", "c", 1, "Hm")
	must(client.EditPull(ctx, 1, forge.PullEdit{Base: "fix"}))(t)

	review, shifts := must(client.Reviews(ctx, 1))(t)[0], must(client.Shifts(ctx, 1))(t)
	if review.Commit != pull.Head() || shifts.Description.IsZero() || !shifts.Description.Before(review.SubmittedAt) ||
		!shifts.Base.After(review.SubmittedAt) {
		t.Errorf("review %+v, shifts %+v", review, shifts)
	}
	if c := must(client.ReviewComments(ctx, 1))(t)[0]; c.Path != "c" || c.Line != 1 || c.Body != "Hm" ||
		!c.User.IsPerson() {
		t.Errorf("comment on the diff is %+v", c)
	}
	if pulls := must(
		client.PullsFrom(ctx, "acme", "next"),
	)(
		t,
	); len(pulls) != 1 || pulls[0].Base.Branch != "fix" || !pulls[0].Open() ||
		pulls[0].FromFork() {
		t.Errorf("pull requests are %+v", pulls)
	}
	if !must(client.CanWrite(ctx, "writer"))(t) || must(client.CanWrite(ctx, "outsider"))(t) {
		t.Error("write permission is misread")
	}
	if _, err := client.Pull(ctx, 77); fault.KindOf(err) != fault.Usage {
		t.Errorf("an unknown number gave %v", err)
	}
}

func TestChecksAreTheLatestOfEachName(t *testing.T) {
	_, repo, _ := seeded(t)
	ctx, client := t.Context(), repo.Client("acme")
	pull := repo.OpenPull("acme", forge.NewPull{Title: "Fix", Head: "fix", Base: "main"})
	repo.SetStatus("fix", "LINT", forge.Failure)
	repo.SetStatus("fix", "lint", forge.Success)
	repo.Record(
		githubtest.Run{
			Event:      pull.Event("pull_request"),
			Job:        "fast",
			Conclusion: "skipped",
			Log:        "::notice title=a%2Cb::100%25",
		},
	)
	repo.Record(githubtest.Run{Event: pull.Event("pull_request"), Job: "slow"})
	want := []forge.Check{
		{Name: "lint", State: forge.Success},
		{Name: "slow", State: forge.Pending},
		{Name: "fast", State: forge.Success},
	}
	if diff := cmp.Diff(want, must(client.Checks(ctx, pull.Head()))(t)); diff != "" {
		t.Error(diff)
	}
	job := must(client.Jobs(ctx, must(client.Runs(ctx, forge.RunFilter{Branch: "fix"}))(t)[1]))(t)[0]
	if diff := cmp.Diff([]github.Annotation{{Title: "a,b", Message: "100%"}}, job.Annotations.Nodes); diff != "" {
		t.Error(diff)
	}
}

func TestSubIssues(t *testing.T) {
	ctx, client := t.Context(), githubtest.New(t).NewRepo("acme/app").Client("acme")
	must(client.CreateIssue(ctx, "Parent", ""))(t)
	must(0, client.AddSubIssue(ctx, 1, must(client.CreateIssue(ctx, "Child", "Part"))(t)))(t)
	if children := must(client.SubIssues(ctx, 1))(t); len(children) != 1 || children[0].Number != 2 {
		t.Errorf("children are %+v", children)
	}
}

func TestAWorkflowTokenHasOnlyItsScopesAndItsRepository(t *testing.T) {
	hub, repo, _ := seeded(t)
	hub.NewRepo("acme/other").OpenIssue("acme", "Bug", "")
	repo.OpenIssue("acme", "Bug", "")
	token := repo.JobToken("issues:read")
	client := must(github.New(hub.API, token, forge.Repo{Owner: "acme", Name: "app"}))(t)
	must(client.Issue(t.Context(), 1))(t)
	_, comment := client.AddComment(t.Context(), 1, "hello")
	_, other := must(github.New(hub.API, token, forge.Repo{Owner: "acme", Name: "other"}))(t).Issue(t.Context(), 1)
	if !errors.Is(comment, forge.ErrForbidden) || !errors.Is(other, forge.ErrForbidden) {
		t.Errorf("errors are %v and %v", comment, other)
	}
}

// complaints is a test that collects the hub's complaints.
type complaints struct {
	*testing.T
	got chan string
}

func (c complaints) Errorf(format string, args ...any) { c.got <- fmt.Sprintf(format, args...) }

func TestTrafficThatGitHubDoesNotDescribeFailsTheTest(t *testing.T) {
	if os.Getenv(githubtest.OpenAPIVariable) == "" {
		t.Skipf("%s is not set", githubtest.OpenAPIVariable)
	}
	c := complaints{T: t, got: make(chan string, 1)}
	err := githubtest.New(c).
		NewRepo("acme/app").
		Client("acme").
		SetStatus(t.Context(), "abc", forge.Status{State: "green"})
	if err == nil || len(c.got) == 0 || !strings.Contains(<-c.got, "does not fit") {
		t.Errorf("a bad state was let through: %v", err)
	}
}
