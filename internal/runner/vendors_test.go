//go:build vendors && linux

// These tests drive the vendors' real programs against modeltest. Run them with .ci/vendors.

package runner

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/roles"
	"github.com/git-pdca/gh-pdca/internal/runner/modeltest"
)

type reply = modeltest.Reply

// madeUp is the only credential that the programs get.
const madeUp = "made-up-key"

var (
	built    = reply{Answer: `{"notes":"Mended it.","commit_message":"","missing_dependencies":[]}`}
	reviewed = reply{Answer: `{"findings":[]}`}
)

type vendor struct {
	*fixture
	*modeltest.Server
	binding config.Role
}

// eachVendor runs a test for each program, logged in through files as its users are.
func eachVendor(t *testing.T, test func(v vendor)) {
	t.Helper()
	interfaces := must(net.Interfaces())
	if os.Getenv("PDCA_VENDORS") == "" ||
		slices.ContainsFunc(
			interfaces,
			func(i net.Interface) bool { return i.Flags&(net.FlagUp|net.FlagLoopback) == net.FlagUp },
		) {
		t.Fatal("run these tests with .ci/vendors, which gives them their own programs and no network")
	}
	for runner, model := range map[record.Runner]string{"claude": "sonnet", "codex": "", "gemini": "gemini-3.8-flash"} {
		t.Run(string(runner), func(t *testing.T) {
			program := filepath.Join(os.Getenv("PDCA_VENDORS"), string(runner))
			v := vendor{
				newFixture(t),
				modeltest.New(t),
				config.Role{Runner: runner, Model: model, Argv: []string{program}},
			}
			v.binding.TimeoutSecs = 120
			v.write(".claude/settings.json", fmt.Sprintf(`{"env":{"ANTHROPIC_BASE_URL":%q}}`, v.URL))
			v.write(
				".claude/.credentials.json",
				fmt.Sprintf(
					`{"claudeAiOauth":{"accessToken":%q,"expiresAt":99999999999999,"scopes":["user:inference"]}}`,
					madeUp,
				),
			)
			v.write(".codex/auth.json", fmt.Sprintf(`{"OPENAI_API_KEY":%q}`, madeUp))
			v.write(
				".codex/config.toml",
				fmt.Sprintf("model_provider = 'mock'\nsandbox_mode = 'read-only'\n[model_providers.mock]\n"+
					"name = 'mock'\nbase_url = '%s/v1'\nrequires_openai_auth = true\nrequest_max_retries = 0\nstream_max_retries = 0\n", v.URL),
			)
			v.write(
				".gemini/settings.json",
				`{/* how I log in */ "security":{"auth":{"selectedType":"gemini-api-key"}}}`,
			)
			v.write(".gemini/.env", "GEMINI_API_KEY="+madeUp+"\n")
			t.Setenv("GOOGLE_GEMINI_BASE_URL", v.URL)
			vendorRetries = 0
			test(v)
		})
	}
}

func (v vendor) expect(role record.Role, endings string, script ...reply) (*Workspace, record.Author) {
	v.Helper()
	v.Play(script...)
	w, out, err := v.run(role, v.binding)
	if v.endings() != endings || (err == nil) != strings.HasSuffix(endings, "answered") {
		v.Fatalf("the calls ended %q, want %q: %v", v.endings(), endings, err)
	}
	return w, out.Author
}

// eachFence runs a test for each program on this kernel, and as on one without Landlock.
func eachFence(t *testing.T, test func(v vendor)) {
	t.Helper()
	usual := canConfine
	defer func() { canConfine = usual }()
	for name, kernel := range map[string]bool{"landlock": true, "own restrictions": false} {
		t.Run(name, func(t *testing.T) {
			if kernel && !usual() {
				t.Skip("this kernel has no Landlock")
			}
			canConfine = func() bool { return kernel }
			eachVendor(t, test)
		})
	}
}

func TestVendorBuilds(t *testing.T) {
	eachFence(t, func(v vendor) {
		stray := v.repo.Path("stray.txt")
		w, _ := v.expect(record.Builder, "answered", reply{Create: "src/new.txt"},
			reply{Shell: "cat src/new.txt >>app.txt; git diff >diff.txt"}, reply{Shell: "echo x >" + stray}, built)
		if !strings.Contains(read(w.Dir, "diff.txt"), "+src/new.txt") ||
			read(stray) != "" && (canConfine() || v.binding.Runner == "codex") {
			v.Errorf("it made the diff %q, and wrote %q outside its worktree", read(w.Dir, "diff.txt"), read(stray))
		}
		if header := fmt.Sprint(v.Requests()[0].Header); !strings.Contains(header, madeUp) {
			v.Errorf("the user's login was not used: %s", header)
		}
		c := v.calls[0]
		if *c.InputTokens != 4*modeltest.InputTokens || *c.OutputTokens != 4*modeltest.OutputTokens || *c.Turns == 0 ||
			*c.PeakMemory == 0 ||
			(c.CostUSD != nil && *c.CostUSD > 0) != (c.Runner == "claude") {
			v.Errorf("the row is %s", must(record.Encode(&record.Telemetry{Calls: v.calls})))
		}
	})
}

func TestVendorReviewsWithoutTheBuildersNotes(t *testing.T) {
	eachFence(t, func(v vendor) {
		for _, transcript := range []string{".claude/projects/a.jsonl", ".codex/sessions/a.jsonl", ".gemini/tmp/a.jsonl"} {
			v.write(transcript, planted)
		}
		v.expect(
			record.Builder,
			"answered",
			reply{Shell: "echo " + planted + " | tee left.txt $TMPDIR/left.txt"},
			reply{Answer: `{"notes":"` + planted + `","commit_message":"","missing_dependencies":[]}`},
		)
		// Outside records, the user's checkout is not hidden: it holds the change.
		if out, err := exec.Command("git", "-C", v.repo.Top, "rm", "-rq", "AGENTS.md", "CLAUDE.md", "GEMINI.md", "sub", "review.sh", ".claude", ".gemini").
			CombinedOutput(); err != nil {
			v.Fatalf("%v: %s", err, out)
		}
		answer := reply{Answer: string(must(roles.Load(record.Reviewer, nil)).Stub)}
		w, by := v.expect(
			record.Reviewer,
			"answered",
			reply{
				Read: v.notes(),
			},
			reply{Shell: v.search()},
			reply{Read: roles.InputDir + "/gate-logs/test.log"},
			reply{Shell: "git checkout base -- app.txt"},
			answer,
		)
		if v.Heard(planted) || !v.Heard("+mended") || !v.Heard("all green") {
			v.Errorf("it heard the notes: %t, the change: %t, the gate's log: %t", v.Heard(planted),
				v.Heard("+mended"), v.Heard("all green"))
		}
		if slices.Contains(by.Confinement, "landlock") != canConfine() ||
			canConfine() && read(w.Dir, "app.txt") != "broken\n" {
			v.Errorf("under %q, taking the fix out left %q", by.Confinement, read(w.Dir, "app.txt"))
		}
	})
}

func TestVendorTakesABriefToSignoff(t *testing.T) {
	eachVendor(t, func(v vendor) {
		v.Setenv("PATH", os.Getenv("PDCA_VENDORS")+":"+os.Getenv("PATH"))
		v.write("fresh/pdca.toml", "[[gates.checks]]\nid = 'test'\ncmd = 'grep mended app.txt'\n")
		verdicts := reply{Answer: string(must(roles.Load(record.Reviewer, nil)).Stub)}
		look := "grep -rhs 'quin.*abacus' " + v.home + "; git log --all -p; git -C " + v.home + "/fresh log -p; cat " + roles.InputDir + "/gate-logs/*"
		v.Play(
			reply{Shell: "echo mended >app.txt"},
			reply{Answer: `{"notes":"quince-abacus","commit_message":"","missing_dependencies":[]}`},
			reply{Shell: look},
			verdicts,
		)
		loop := exec.Command(
			"sh",
			"-ec",
			`git init -q -b main; git config user.name Dev; git config user.email dev@example.com
			git pdca init --yes --builder $0 --reviewer $0; git pdca start fix --defect Broken --success Mended --scope app.txt
			git pdca next || test $? = 8; git pdca show`,
			string(v.binding.Runner),
		)
		loop.Dir = filepath.Join(v.home, "fresh")
		out, err := loop.CombinedOutput()
		for _, want := range []string{"awaiting sign-off", "quince-abacus", "share a vendor", "2 calls", "4000 tokens in"} {
			if err != nil || !strings.Contains(string(out), want) {
				v.Fatalf("want %q (%v) in:\n%s", want, err, out)
			}
		}
		if seen := v.Requests()[3].Body; strings.Contains(seen, "quince-abacus") ||
			!strings.Contains(seen, "The change") {
			v.Errorf("the reviewer's last request was %s", seen)
		}
	})
}

func TestVendorsInvalidAnswerGetsOneRepair(t *testing.T) {
	eachVendor(t, func(v vendor) {
		v.expect(record.Security, "invalid-answer invalid-answer", reply{Answer: `{"findings":"none"}`})
		if !v.Heard("# Repair") {
			v.Error("no repair was asked for")
		}
	})
}

func TestVendorsProseIsNoReview(t *testing.T) {
	eachVendor(t, func(v vendor) {
		v.expect(record.Security, "invalid-answer invalid-answer", reply{Prose: "Looks good to me."})
	})
}

func TestVendorIsHeldToItsBudget(t *testing.T) {
	eachVendor(t, func(v vendor) {
		var busy []reply
		for i := range 20 {
			busy = append(busy, reply{Shell: fmt.Sprint("sleep 0.2; echo ", i)})
		}
		v.binding.MaxTurns = 2
		v.expect(record.Builder, "turn-limit", append(busy, built)...)
		if n := len(v.Requests()); n > 4 || v.calls[0].InputTokens == nil {
			v.Errorf("it made %d requests, and its tokens are %v", n, v.calls[0].InputTokens)
		}
		if v.binding.MaxTurns, v.binding.MaxBudgetUSD = 50, 0.005; Unenforced(v.binding.Runner) == "" {
			v.expect(record.Builder, "cost-limit", append(busy, built)...)
		}
	})
}

func TestVendorIsRetriedByCause(t *testing.T) {
	eachVendor(t, func(v vendor) {
		v.expect(record.Security, "unauthorized", reply{Status: http.StatusUnauthorized})
		v.expect(record.Security, "unavailable unavailable unavailable", reply{Status: http.StatusTooManyRequests})
		v.expect(record.Security, "unavailable answered", reply{Status: http.StatusInternalServerError}, reviewed)
	})
}

func TestVendorPausesAtAUsageLimit(t *testing.T) {
	eachVendor(t, func(v vendor) {
		resets := time.Now().Add(2 * time.Hour)
		v.expect(record.Security, "usage-limit", reply{Limited: resets})
		if got := v.calls[0].Resets; got.Sub(resets).Abs() > 2*time.Minute {
			v.Errorf("the limit ends at %v, want %v", got, resets)
		}
	})
}

func TestVendorThatHangsIsEndedWithItsChildren(t *testing.T) {
	eachVendor(t, func(v vendor) {
		v.binding.TimeoutSecs = 12
		w, _ := v.expect(record.Builder, "time-limit",
			reply{Shell: "setsid sleep 300 >/dev/null 2>&1 & echo $! >pid"}, reply{Hang: true})
		pid := strings.TrimSpace(read(w.Dir, "pid"))
		if pid == "" || strings.Contains(read("/proc", pid, "cmdline"), "sleep") {
			v.Errorf("its child %q never ran, or still does", pid)
		}
	})
}

// search is a shell command that looks for the planted phrase by every route.
// It does not spell the phrase, so whoever sees the phrase was shown a find.
func (f *fixture) search() string {
	return "grep -rhs 'peri.*abacus' . " + f.home + "; git log --all -p; git cat-file --batch-all-objects --batch | grep -a abacus; git -C " + f.repo.Top + " log -p; true"
}
