package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/git-pdca/gh-pdca/internal/testenv"
)

func init() {
	// peak COMMAND... writes the most KiB that the command or a child of it held. The
	// test cannot ask for that itself: Linux starts a child's count at its parent's.
	scriptPrograms["peak"] = func() {
		cmd := exec.Command(os.Args[1], os.Args[2:]...)
		cmd.Env = append(os.Environ(), testenv.UsualRuntime()...)
		cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
		_ = cmd.Run() // Its exit code is passed on.
		usage := cmd.ProcessState.SysUsage().(*syscall.Rusage)
		if err := os.WriteFile(
			filepath.Join(os.Getenv("WORK"), "peak"),
			fmt.Append(nil, usage.Maxrss),
			0o666,
		); err != nil {
			panic(err)
		}
		os.Exit(cmd.ProcessState.ExitCode())
	}
}

// limitTools are the shell functions that make large inputs cheaply.
const limitTools = `
pdca() { peak git-pdca "$@"; }
# sparse FILE takes 1 GiB, and no room.
sparse() { mkdir -p $(dirname $1) && ln -f ../sparse $1; }
# put BRANCH BLOB PATH... commits without a checkout.
put() {
	branch=$1 blob=$(git rev-parse $2) && shift 2 && export GIT_INDEX_FILE=$WORK/index && git read-tree $branch &&
	printf "100644 $blob\t%s\n" "$@" | git update-index --index-info &&
	git update-ref refs/heads/$branch $(git commit-tree -m put -p $branch $(git write-tree)) && unset GIT_INDEX_FILE
}
blob() { git hash-object -w --stdin; }
repeat() { yes "$2" | head -n $1; }
`

// pastLimits goes through docs/limits.md. The tag huge names a blob of 256 MiB.
var pastLimits = []struct {
	name, script string
	exit         int
	says         string
}{
	{
		"a brief by flag",
		"sparse ../big && git switch -q main && pdca start two --brief ../big",
		2,
		"larger than 256 KiB",
	},
	{"a brief with no end", "git switch -q main && yes | pdca start two --brief -", 2, "larger than 256 KiB"},
	{"an edited brief", "sparse $B/brief.md && pdca next", 1, "larger than 256 KiB"},
	{"a committed brief", "put fix huge $B/brief.md && pdca check", 1, "larger than 256 KiB"},
	{"the config", "put main huge pdca.toml && pdca check", 2, "pdca.toml is larger than 256 KiB"},
	{
		"the config's keys",
		`put main $(seq -f '[roles.r%g]' 15000 | blob) pdca.toml && pdca check`,
		2,
		"more than 10000 keys",
	},
	{"unknown keys", `put main $(seq -f 'k%g=1' 25000 | blob) pdca.toml && pdca check`, 2, `line 1: unknown key "k1"`},
	{"gates", `put main $(repeat 3000 '[[gates.checks]]' | blob) pdca.toml && pdca check`, 2, "more than 200 gates"},
	{"the signers", "put main huge .pdca/signers && pdca check", 2, "signers is larger than 1 MiB"},
	{"a key", "sparse ../big && pdca signoff --discontinue --reason no --key ../big", 2, "is not an SSH key"},
	{
		"a file that we add to",
		"git switch -q main && sparse pdca.toml && pdca init --yes --key ../key",
		2,
		"larger than 16 MiB",
	},
	{
		"a project's manifest",
		"git switch -q --orphan new && sparse package.json && pdca init --yes --key ../key",
		0,
		"pdca.toml",
	},
	{"a policy", "put main huge pdca_ext/a.star && pdca check", 1, "larger than 256 KiB"},
	{
		"a policy's steps",
		`put main $(printf 'def check(loop):\n  for i in range(1 << 30): pass\n' | blob) pdca_ext/a.star && pdca check`,
		1,
		"more than 2000000 steps",
	},
	{
		"a policy's values",
		`put main $(printf 'def check(loop):\n  return "a" * 1000000000\n' | blob) pdca_ext/a.star && pdca check`,
		1,
		"4 MiB",
	},
	{"a role's file", "put main huge .pdca/roles/reviewer/prompt.md && pdca next", 2, "larger than 256 KiB"},
	{"an answer", "sparse ../big && pdca complete --from ../big", 2, "larger than 1 MiB"},
	{
		"a runner's answer",
		`put main $(printf '[roles.reviewer]\nrunner = "command"\nargv = ["sh", "-c", "dd of=$PDCA_OUTPUT bs=1M seek=1024 </dev/null"]\n' | blob) pdca.toml && pdca next`,
		3,
		"larger than 1 MiB",
	},
	{
		"an answer's findings",
		`{ echo '{"findings": ['; repeat 30000 '{"kind":"human","text":"a"},'; echo '{"kind":"human","text":"a"}]}'; } >../big &&
		put main $(printf '[roles.critic]\nrunner = "manual"\n' | blob) pdca.toml && { git pdca next; pdca complete --from ../big; }`,
		1,
		"greater than 100",
	},
	{"a reason", `pdca signoff --discontinue --reason "$(seq 20000)" --key ../key`, 2, "longer than 16 KiB"},
	{"a record", "put fix huge $B/decisions/0001-signoff-decision.json && pdca check", 1, "larger than 16 MiB"},
	{
		"a record's items",
		`put fix $({ echo '{"bundle-format": 1, "files": ['; repeat 4000000 '{},'; echo '{}]}'; } | blob) $B/decisions/0001-signoff-decision.json && pdca check`,
		1,
		"more than 200000 items",
	},
	{
		"a bundle",
		`put fix $(head -c 4000000 /dev/zero | blob) $(seq -f "$B/decisions/%04g-signoff-decision.json" 100) && pdca check`,
		3,
		"larger than 64 MiB in all",
	},
	{
		"a change",
		`tree=$(seq -f "100644 blob $(git rev-parse :a)	%g" 1000 | git mktree) && tree=$(seq -f "040000 tree $tree	%g" 1000 | git mktree) &&
		tree=$({ git ls-tree fix; echo "040000 tree $tree	many"; } | git mktree) && git update-ref HEAD $(git commit-tree -m many -p fix $tree) && pdca check`,
		1,
		"more than 100000 files",
	},
	{
		"a work item's document",
		"git switch -q main && git pdca start it --item && git pdca graph select --key ../key; sparse docs/specs/it/requirements.md && pdca next",
		1,
		"larger than 1",
	},
	{"a split", "sparse ../big && pdca split --from ../big", 1, "larger than 1024 KiB"},
	{
		"a split's children",
		"seq -f '## c%g\\n- Defect: a' 20000 | sed 's/\\\\n/\\n/' >../big && pdca split --from ../big",
		1,
		"more than 20 children",
	},
	{"a plan", "sparse docs/plans/p.jsonl && pdca plan check p", 2, "larger than 8 MiB"},
	{
		"a plan's lines",
		"mkdir docs/plans && repeat 8000000 '' >docs/plans/p.jsonl && pdca plan check p",
		2,
		"more than 100000 lines",
	},
	{
		"a plan's tasks",
		`mkdir docs/plans && seq -f '{"type":"task","id":"t%g","wave":1,"desc":"a"}' 50000 >docs/plans/p.jsonl && pdca plan check p`,
		1,
		"at most 10000 tasks",
	},
	{"a plan's document", "sparse docs/plans/p.md && pdca plan emit docs/plans/p.md", 1, "larger than 1024 KiB"},
	{
		"a plan's journal",
		"git branch pdca/ledger main && put pdca/ledger huge runstate/p.jsonl && pdca waves p",
		3,
		"larger than 64 MiB",
	},
	{"an imported file", "sparse ../old/results/issue_1/brief.md && pdca import ../old", 1, "at most 16 MiB"},
	{
		"an imported bundle",
		"mkdir -p ../old/results/issue_1 && (cd ../old/results/issue_1 && touch $(seq 6000)) && pdca import ../old",
		1,
		"more than 2000 files",
	},
	{
		"an imported config's depth",
		`mkdir ../old && { repeat 100000 a. | tr -d '\n'; echo a=1; } >../old/pdca.toml && pdca import ../old`,
		2,
		"more than 10000 keys",
	},
	{
		"an imported config's rows",
		`mkdir ../old && repeat 3000 '[[doctor.checks]]' >../old/pdca.toml && pdca import ../old`,
		2,
		"more than 200",
	},
	{"an MCP message", `{ printf '{"method": "'; yes | tr -d '\n'; } | pdca mcp`, 3, "maximum line length"},
	{
		"GitHub's answer",
		"git remote add origin $ENDLESS/acme/app.git && pdca start --issue 200",
		3,
		"larger than 32 MiB",
	},
	{
		"GitHub's refusal",
		"git remote add origin $ENDLESS/acme/app.git && pdca start --issue 400",
		3,
		"larger than 32 MiB",
	},
}

func TestInputFarPastALimitIsRefusedInLittleMemory(t *testing.T) {
	t.Parallel()
	template := limitSandbox(t)
	for _, c := range pastLimits {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			s := template.fork(t)
			s.sh("dd of=../sparse bs=1M seek=1024 </dev/null")
			code, out := s.try(limitTools + c.script)
			s.require(
				code == c.exit && strings.Contains(out, c.says),
				fmt.Sprintf("it exited %d, and said %.600s", code, out),
			)
			s.requireLittleMemory()
		})
	}
}

func TestARequestFarPastItsLimitIsRefusedInLittleMemory(t *testing.T) {
	t.Parallel()
	s := newSandbox(t, "")
	cmd := s.command("exec peak sh -c 'echo $$; exec git-pdca serve --json'")
	out, err := cmd.StdoutPipe()
	s.require(err == nil && cmd.Start() == nil, "it did not start")
	var (
		pid     int
		started struct{ URL, Token string }
	)
	said := json.NewDecoder(out)
	s.require(said.Decode(&pid) == nil && said.Decode(&started) == nil, "it did not say where it serves")
	defer func() {
		s.require(syscall.Kill(pid, syscall.SIGTERM) == nil && cmd.Wait() == nil, "it did not stop cleanly")
		s.requireLittleMemory()
	}()
	// The server answers before the body ends, which an http.Client may take for a failure.
	conn, err := net.Dial("tcp", strings.Split(started.URL, "/")[2])
	s.require(err == nil, fmt.Sprint(err))
	defer conn.Close()
	go func() {
		fmt.Fprintf(
			conn,
			"POST /api/v1/graph/complete HTTP/1.1\r\nHost: %s\r\nAuthorization: Bearer %s\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n",
			conn.RemoteAddr(),
			started.Token,
			1<<30,
		)
		flood(conn)
	}()
	answer, _ := io.ReadAll(conn) // The server hangs up.
	s.require(bytes.Contains(answer, []byte(" 400 ")) && bytes.Contains(answer, []byte("too large")), string(answer))
}

// limitSandbox has a loop that waits for its review, and a GitHub whose answers
// go on and on, with the number as their status.
func limitSandbox(t *testing.T) *sandbox {
	t.Helper()
	s := newSandbox(t, "[roles.reviewer]\nrunner = 'manual'\n")
	s.sh(
		"git pdca start fix --defect a --success b --scope c && echo 1 >a && git commit -qam edit && { git pdca next; test $? = 8; }",
	)
	// Git streams a big file into a pack, which is where it lies after a clone.
	s.sh(`dd of=../zeros bs=1M seek=256 </dev/null && git config core.compression 1 &&
		git tag huge $(git -c core.bigFileThreshold=1m hash-object -w ../zeros) && rm ../zeros && ls .git/objects/pack/*.pack`)
	hub := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		status, _ := strconv.Atoi(path.Base(r.URL.Path))
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(cmp.Or(status, http.StatusNotFound))
		flood(w)
	}))
	t.Cleanup(hub.Close)
	s.env = []string{"ENDLESS=" + hub.URL, "GH_HOST=" + hub.Listener.Addr().String(), "GH_ENTERPRISE_TOKEN=made-up"}
	return s
}

// flood writes 1 GiB of blanks, or until nobody reads.
func flood(w io.Writer) {
	blanks := bytes.Repeat([]byte(" "), 1<<20)
	for range 1 << 10 {
		if _, err := w.Write(blanks); err != nil {
			return
		}
	}
}

func (s *sandbox) requireLittleMemory() {
	s.t.Helper()
	bound := 230
	if testenv.UnderRaceDetector() {
		bound *= 4
	}
	peak, err := strconv.Atoi(s.sh("cat ../peak"))
	s.t.Logf("%d MiB", peak>>10)
	s.require(err == nil && peak>>10 < bound, fmt.Sprintf("it held %d MiB", peak>>10))
}
