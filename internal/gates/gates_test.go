package gates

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
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/record"
)

type files map[string]string

// workspace lays out two sets of files as a head and a base.
type workspace struct {
	t          *testing.T
	head, base files
	dir        string
	checkouts  int
}

func (w *workspace) layOut(sets ...files) string {
	dir := w.t.TempDir()
	for _, set := range sets {
		for name, text := range set {
			file := filepath.Join(dir, name)
			if err := errors.Join(
				os.MkdirAll(filepath.Dir(file), 0o777),
				os.WriteFile(file, []byte(text), 0o666),
			); err != nil {
				w.t.Fatal(err)
			}
		}
	}
	return dir
}

func (w *workspace) Checkout(context.Context) (string, error) {
	if w.checkouts++; w.dir == "" {
		w.dir = w.layOut(w.head)
	}
	return w.dir, nil
}

func (w *workspace) Modified(context.Context) (modified []string, _ error) {
	for name, text := range w.head {
		if data, _ := os.ReadFile(filepath.Join(w.dir, name)); string(data) != text {
			modified = append(modified, name)
		}
	}
	if modified != nil {
		w.dir = ""
	}
	return modified, nil
}

func (w *workspace) BaseWith(_ context.Context, change record.Change) (string, error) {
	added := files{}
	for _, f := range change {
		added[f.Path] = w.head[f.Path]
	}
	return w.layOut(w.base, added), nil
}

func job(id, cmd string, options ...func(*config.Gate)) Job {
	g := config.NewGate(record.GateID(id), cmd)
	for _, set := range options {
		set(&g)
	}
	return Job{Gate: g, Tree: "tree"}
}

func parallel(g *config.Gate)  { g.Parallel = true }
func atPublish(g *config.Gate) { g.AtPublish = true }

func needs(ids ...record.GateID) func(*config.Gate) { return func(g *config.Gate) { g.Needs = ids } }

// request gives gates a scratch directory outside the checkout, as "$PDCA_BASE".
func request(t *testing.T, jobs ...Job) Request {
	t.Helper()
	return Request{
		Jobs:      jobs,
		Workspace: &workspace{t: t, head: files{"tracked": "x\n"}},
		StateDir:  t.TempDir(),
		Base:      record.ObjectID(t.TempDir()),
	}
}

func run(t *testing.T, req Request) []Row {
	t.Helper()
	rows, err := Run(t.Context(), req)
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

// expect compares rows as "id result: evidence".
func expect(t *testing.T, rows []Row, want ...string) {
	t.Helper()
	var got []string
	for _, r := range rows {
		line := fmt.Sprintf("%s %s: %s", r.ID, r.Result, r.Evidence)
		if r.Cached {
			line += " (cached)"
		}
		if r.Flaky != "" {
			line += " (flaky: " + r.Flaky + ")"
		}
		got = append(got, line)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("rows (-want +got):\n%s", diff)
	}
}

func read(t *testing.T, file string) string {
	t.Helper()
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestProtocol(t *testing.T) {
	for cmd, want := range map[string]string{
		`echo fine`:                        "pass: fine",
		`true`:                             "pass: no output; exit status 0",
		`echo broken >&2; exit 1`:          "fail: broken",
		`exec 2>&-; no-such-program`:       "fail: no output; exit status 127",
		`echo so far; kill -KILL $$`:       "fail: killed by SIGKILL: so far",
		`echo no docker; exit 77`:          "unverifiable: no docker",
		`printf 'PDCA-UNVERIFIABLE: why'`:  "unverifiable: why",
		`echo '  PDCA-UNVERIFIABLE:'`:      "unverifiable: the gate gave no reason",
		`echo saw PDCA-UNVERIFIABLE: here`: "pass: saw PDCA-UNVERIFIABLE: here",
		`echo PDCA-DEFERRED: later`:        "unverifiable: deferred without at_publish = true: later",

		`echo PDCA-UNVERIFIABLE: one; echo PDCA-UNVERIFIABLE: two; echo PDCA-EVIDENCE: e; exit 77`: "unverifiable: one",
		`echo PDCA-UNVERIFIABLE: a skipped; echo b failed; exit 1`:                                 "fail: b failed",
		`echo PDCA-EVIDENCE: 1; echo PDCA-EVIDENCE: 2; echo PDCA-EVIDENCE:; echo noise`:            "pass: 2",
		`printf 'last\r\n \r\n\n'`:                  "pass: last",
		`printf '\033[32mgreen\n\033[0m\n'`:         "pass: green",
		`printf '10%%\r100%%\n'`:                    "pass: 100%",
		`printf 'a\377\000\007b'`:                   "pass: a\uFFFDb",
		`echo "$PWD/src/a.go:1: in $PDCA_WORKTREE"`: "pass: src/a.go:1: in .",
		"echo " + strings.Repeat("é", 130):          "pass: " + strings.Repeat("é", 120),
	} {
		expect(t, run(t, request(t, job("g", cmd))), "g "+want)
	}
}

func TestADeferredGateReallyRunsAtPublish(t *testing.T) {
	req := request(t,
		job("text", `[ "$PDCA_PUBLISH" ] && echo "read $PDCA_PR_TITLE" || echo PDCA-DEFERRED: no text yet`, atPublish),
		job("never", `echo PDCA-DEFERRED: never`, atPublish),
		job("both", `echo PDCA-DEFERRED: a; echo PDCA-UNVERIFIABLE: b`, atPublish),
		job("early", `echo ok`, atPublish),
		job("other", `echo "[$PDCA_PUBLISH$PDCA_PR_TITLE]"`))
	expect(t, run(t, req), "text deferred: no text yet", "never deferred: never", "both unverifiable: b",
		"early pass: ok", "other pass: []")
	req.Publishing, req.Env = true, []string{"PDCA_PR_TITLE=Fix"}
	for range 2 {
		expect(t, run(t, req)[:4], "text pass: read Fix",
			"never unverifiable: deferred at publish, when it must run: never", "both unverifiable: b",
			"early pass: ok")
	}
	req.NoCache = true
	expect(t, run(t, req)[4:], "other pass: []")
}

func TestAGateGetsThreeVariablesAndNoAuthority(t *testing.T) {
	for _, name := range []string{"PDCA_OTHER", "GH_TOKEN", "SSH_AUTH_SOCK", "GIT_DIR"} {
		t.Setenv(name, "set")
	}
	req := request(t, job("g", `env | grep -E '^(PDCA_|GH_TOKEN|SSH_AUTH_SOCK|GIT_DIR)' | sort`))
	req.Bundle, req.Base = "docs/specs/x", "abc"
	log := read(t, run(t, req)[0].Log)
	dir := req.Workspace.(*workspace).dir
	if want := fmt.Sprintf("PDCA_BASE=abc\nPDCA_BUNDLE=%s/docs/specs/x\nPDCA_WORKTREE=%s\n", dir, dir); log != want {
		t.Errorf("got %q, want %q", log, want)
	}
}

func TestATimeoutIsNoVerdict(t *testing.T) {
	rows := run(t, request(
		t,
		job(
			"hang",
			`trap 'exit 0' TERM; echo PDCA-UNVERIFIABLE: x; echo y >tracked; sleep 60 & wait`,
			func(g *config.Gate) { g.TimeoutSecs = 1 },
		),
		job("next", `cat tracked`),
	))
	expect(t, rows, "hang no-verdict: ran past its limit of 1s", "next pass: x")
	if rows[0].Tail != "PDCA-UNVERIFIABLE: x" {
		t.Errorf("tail is %q", rows[0].Tail)
	}
}

func TestAGateThatCannotStartIsNoVerdict(t *testing.T) {
	if row := run(t, request(t, job("g", "echo \x00")))[0]; row.Result != record.NoVerdict ||
		!strings.HasPrefix(row.Evidence, "could not run: ") {
		t.Errorf("got %+v", row)
	}
}

func TestAnInterruptedRunKeepsOnlyWhatFinished(t *testing.T) {
	req := request(t, job("a", "echo a"), job("b", `[ -e "$PDCA_BASE/go" ] || sleep 60; echo b`))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	req.Progress = func(e Event) {
		if e.Gate == "b" {
			time.AfterFunc(50*time.Millisecond, cancel)
		}
	}
	if _, err := Run(ctx, req); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	if logs, _ := os.ReadDir(store(req.StateDir).logs()); len(logs) != 1 {
		t.Errorf("logs are %v", logs)
	}
	if err := os.WriteFile(filepath.Join(string(req.Base), "go"), nil, 0o666); err != nil {
		t.Fatal(err)
	}
	expect(t, run(t, req), "a pass: a (cached)", "b pass: b")
}

func TestNeeds(t *testing.T) {
	req := request(t,
		job("after", `cat built`, needs("build", "unsure", "old")),
		job("build", `echo made | tee built`),
		job("unsure", `echo hm; exit 77`),
		job("far", `echo ran`, needs("near")),
		job("near", `echo ran`, needs("build", "red")),
		job("red", `echo no; exit 1`),
		job("late", `echo ran`, needs("old-red")))
	req.Settled = map[record.GateID]record.Result{"old": record.Pass, "old-red": record.Fail, "red": record.Pass}
	expect(t, run(t, req), "after pass: made", "build pass: made", "unsure unverifiable: hm",
		"far blocked: not run: it needs near", "near blocked: not run: it needs red", "red fail: no",
		"late blocked: not run: it needs old-red")

	if _, err := Run(t.Context(), request(t, job("a", "true", needs("unknown")))); err == nil {
		t.Error("a gate ran without the one that it needs")
	}
}

func TestOnlyParallelGatesOverlap(t *testing.T) {
	meet := `: >%s; until [ -e %s ]; do sleep 0.01; done; echo met`
	req := request(t, job("s1", "echo 1"), job("p1", fmt.Sprintf(meet, "p1", "p2"), parallel), job("s2", "echo 2"),
		job("p2", fmt.Sprintf(meet, "p2", "p1"), parallel))
	var output bytes.Buffer
	var running, seen []record.GateID
	req.Output = &output
	req.Progress = func(e Event) {
		if e.Row != nil {
			running = slices.DeleteFunc(running, func(id record.GateID) bool { return id == e.Gate })
			seen = append(seen, e.Gate)
		} else if running = append(running, e.Gate); len(running) > 1 && slices.Max(running)[0] == 's' {
			t.Errorf("%v ran together", running)
		}
	}
	expect(t, run(t, req), "s1 pass: 1", "p1 pass: met", "s2 pass: 2", "p2 pass: met")
	if fmt.Sprint(seen) != "[s1 p1 p2 s2]" || output.String() != "1\nmet\nmet\n2\n" {
		t.Errorf("finished %v with output %q", seen, output.String())
	}
}

func TestAGateThatChangesTrackedFilesFails(t *testing.T) {
	req := request(t, job("fmt", `echo y >tracked`), job("clean", `cat tracked; : >untracked`),
		job("writer", `rm tracked; exit 77`, parallel), job("reader", `sleep 0.1; cat tracked`, parallel))
	expect(t, run(t, req), "fmt fail: changed tracked files: tracked", "clean pass: x",
		"writer fail: changed tracked files: tracked", "reader pass: x")
	expect(t, run(t, req)[:1], "fmt fail: changed tracked files: tracked")
}

func TestAChangeThatNoGateRepeatsFailsTheWholeBatch(t *testing.T) {
	req := request(t, job("a", `mkdir "$PDCA_BASE/once" && rm tracked; true`, parallel), job("b", `true`, parallel))
	const blamed = " fail: this gate or one beside it changed tracked files: tracked"
	expect(t, run(t, req), "a"+blamed, "b"+blamed)
}

func TestCache(t *testing.T) {
	const count = `echo >>"$PDCA_BASE/$0"; grep -c '' "$PDCA_BASE/$0"`
	scoped := job("scoped", "sh -c '"+strings.ReplaceAll(count, "'", `"`)+"' scoped")
	scoped.Inputs = "inputs"
	req := request(t, job("whole", strings.ReplaceAll(count, "$0", "whole")), scoped)
	expect(t, run(t, req), "whole pass: 1", "scoped pass: 1")

	w := req.Workspace.(*workspace)
	w.checkouts = 0
	rows := run(t, req)
	expect(t, rows, "whole pass: 1 (cached)", "scoped pass: 1 (cached)")
	if w.checkouts != 0 || read(t, rows[0].Log) != "1\n" {
		t.Errorf("a cached run made %d checkouts, or lost its log", w.checkouts)
	}

	req.Jobs[0].Tree, req.Jobs[1].Tree = "other", "other"
	expect(t, run(t, req), "whole pass: 2", "scoped pass: 1 (cached)")
	req.Change = record.Change{{Path: "a", New: "1"}}
	expect(t, run(t, req), "whole pass: 3", "scoped pass: 1 (cached)")
	req.Jobs[1].Inputs = "edited"
	req.Jobs[0].Gate.Cmd += " "
	expect(t, run(t, req), "whole pass: 4", "scoped pass: 2")
	req.NoCache = true
	expect(t, run(t, req), "whole pass: 5", "scoped pass: 3")

	req.NoCache = false
	entries, _ := filepath.Glob(filepath.Join(store(req.StateDir).cache(), "*"))
	for _, entry := range entries {
		if err := os.Truncate(entry, 0); err != nil {
			t.Fatal(err)
		}
	}
	expect(t, run(t, req), "whole pass: 6", "scoped pass: 4")
	if err := os.RemoveAll(req.StateDir); err != nil {
		t.Fatal(err)
	}
	expect(t, run(t, req), "whole pass: 7", "scoped pass: 5")
}

func TestOnlyPassesAreCached(t *testing.T) {
	req := request(t, job("a", "echo a; exit 77"), job("b", "echo PDCA-DEFERRED: b", atPublish),
		job("c", "echo c; false"))
	for range 2 {
		expect(t, run(t, req), "a unverifiable: a", "b deferred: b", "c fail: c")
	}
}

func TestAFailureEvictsAPassAndMakesTheNextOneFlaky(t *testing.T) {
	req := request(
		t,
		job("g", `cd "$PDCA_BASE"; echo >>n; if [ $(grep -c '' n) = 2 ]; then echo boom; exit 1; fi; echo fine`),
	)
	expect(t, run(t, req), "g pass: fine")
	req.NoCache = true
	failed := run(t, req)
	expect(t, failed, "g fail: boom")
	req.NoCache = false
	passed := run(t, req)
	expect(t, passed, "g pass: fine (flaky: boom)")
	expect(t, run(t, req), "g pass: fine (cached) (flaky: boom)")
	if both := read(t, LogPath(req.StateDir, failed[0].GateResult)) + read(t, passed[0].Log); both != "boom\nfine\n" {
		t.Errorf("the two logs hold %q", both)
	}
	req.Jobs[0].Tree = "fixed"
	expect(t, run(t, req), "g pass: fine")
}

func TestARecordedRowMakesAPassFlaky(t *testing.T) {
	for earlier, want := range map[*record.GateResult]string{
		{Result: record.Fail, Evidence: "boom"}:               " (flaky: boom)",
		{Result: record.Fail}:                                 " (flaky: an earlier run failed)",
		{Result: record.Pass, Evidence: "ok", Flaky: "boom"}:  " (flaky: boom)",
		{Result: record.NoVerdict, Evidence: "ran past"}:      "",
		{Result: record.Blocked, Evidence: "needs its build"}: "",
	} {
		req := request(t, job("g", "echo ok"))
		req.Jobs[0].Earlier = earlier
		expect(t, run(t, req), "g pass: ok"+want)
	}
}

func TestMendingThePullRequestsTextIsNotFlaky(t *testing.T) {
	req := request(t, job("g", `mkdir "$PDCA_BASE/once" && echo boom && exit 1; echo ok`, atPublish))
	req.Publishing, req.Env = true, []string{"PDCA_PR_TITLE=bad"}
	rows := run(t, req)
	expect(t, rows, "g fail: boom")
	req.Jobs[0].Earlier = &rows[0].GateResult
	expect(t, run(t, req), "g pass: ok (flaky: boom)")
	req.Env = []string{"PDCA_PR_TITLE=mended"}
	expect(t, run(t, req), "g pass: ok")
}

func TestARunOnOutsideContentLeavesTheCacheAlone(t *testing.T) {
	req := request(t, job("g", `echo "[$PDCA_REPO_X]"; [ "$PDCA_REPO_X" != broken ]`))
	expect(t, run(t, req), "g pass: []")
	req.Shared = []string{"PDCA_REPO_X=broken"}
	expect(t, run(t, req), "g fail: [broken]")
	req.Shared = []string{"PDCA_REPO_X=mended"}
	expect(t, run(t, req), "g pass: [mended]")
	req.Shared = nil
	expect(t, run(t, req), "g pass: [] (cached)")
}

func TestRunsShareAStateDirectory(t *testing.T) {
	state := t.TempDir()
	var wg sync.WaitGroup
	for i := range 8 {
		req := request(t, job("g", "echo ok"))
		req.StateDir, req.NoCache = state, i%2 == 0
		wg.Go(func() {
			if rows, err := Run(t.Context(), req); err != nil || rows[0].Evidence != "ok" {
				t.Errorf("got %+v, %v", rows, err)
			}
		})
	}
	wg.Wait()
}

func TestTheOldestLogsArePruned(t *testing.T) {
	req := request(t, job("g", "echo ok"))
	dir := store(req.StateDir).logs()
	if err := os.MkdirAll(dir, 0o777); err != nil {
		t.Fatal(err)
	}
	const day = 24 * time.Hour
	for name, age := range map[string]time.Duration{"new": day, "old": 2 * day, draftPrefix + "live": 3 * day, draftPrefix + "dead": 9 * day} {
		file, then := filepath.Join(dir, name), time.Now().Add(-age)
		if err := errors.Join(
			os.WriteFile(file, nil, 0o666),
			os.Truncate(file, maxLogBytes/2+1),
			os.Chtimes(file, then, then),
		); err != nil {
			t.Fatal(err)
		}
	}
	log := run(t, req)[0].Log
	left, _ := filepath.Glob(filepath.Join(dir, "*"))
	if want := []string{
		filepath.Join(dir, draftPrefix+"live"),
		log,
		filepath.Join(dir, "new"),
	}; !slices.Equal(
		left,
		want,
	) {
		t.Errorf("left %v, want %v", left, want)
	}
	if err := prune(dir, 1, maxLogBytes); err != nil {
		t.Fatal(err)
	}
	if left, _ = filepath.Glob(filepath.Join(dir, "[a-z]*")); !slices.Equal(left, []string{log}) {
		t.Errorf("with room for one, left %v", left)
	}
}

func TestProbe(t *testing.T) {
	for cmd, want := range map[string]string{"echo v1": "true v1", "echo old; exit 2": "false old", "echo gone; exit 77": "false gone"} {
		if ok, evidence, err := Probe(t.Context(), t.TempDir(), cmd, time.Minute, nil); err != nil ||
			fmt.Sprint(ok, " ", evidence) != want {
			t.Errorf("%s: got %v, %q, %v", cmd, ok, evidence, err)
		}
	}
}
