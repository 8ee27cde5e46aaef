//go:build unix

package main

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// job is a runner's machine, with the Action's source, which is also its repository on the server.
type job struct {
	*testing.T
	top, source string
	env         []string
}

func newJob(t *testing.T, server string) *job {
	t.Helper()
	top := t.TempDir()
	j := &job{T: t, top: top, source: filepath.Join(top, "acme", "gh-pdca")}
	j.env = []string{
		"PATH=" + top + "/bin:" + os.Getenv("PATH"), "HOME=" + top, "GIT_CONFIG_NOSYSTEM=1",
		"RUNNER_OS=Linux", "RUNNER_ARCH=X64", "RUNNER_TEMP=" + top, "GITHUB_OUTPUT=" + top + "/output",
		"GITHUB_SERVER_URL=" + server, "GITHUB_API_URL=" + server + "/api/v3", "GITHUB_ACTION_PATH=" + j.source,
		"PDCA_MODE=gates", "PDCA_REPOSITORY=acme/gh-pdca", "PDCA_TOKEN=made-up",
	}
	j.write(".gitconfig", fmt.Sprintf("[user]\nname = A\nemail = a@example.com\n"+
		"[url %q]\ninsteadOf = %s\ninsteadOf = https://github.com\n", top, server))
	for _, file := range []string{"go.mod", "go.sum", "cmd/main.go", "internal/a.go"} {
		j.write("acme/gh-pdca/"+file, "module example.com/fork\n")
	}
	j.sh("git init -q -b main && git add . && git commit -q -m one && git tag -a -m r v1.0.0 && git tag v1")
	return j
}

func (j *job) write(file, text string) {
	file = filepath.Join(j.top, file)
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		j.Fatal(err)
	}
	if err := os.WriteFile(file, []byte(text), 0o700); err != nil {
		j.Fatal(err)
	}
}

// sh runs a command in the source, with our scripts in $SCRIPTS, and returns all that it printed.
func (j *job) sh(command string) string {
	here, _ := os.Getwd()
	cmd := exec.Command("bash", "-c", command)
	cmd.Dir, cmd.Env = j.source, append([]string{"SCRIPTS=" + here}, j.env...)
	out, err := cmd.CombinedOutput()
	if err != nil {
		return fmt.Sprintf("%s%v", out, err)
	}
	return string(out)
}

func (j *job) install(ref string) string {
	return j.sh(`: >"$GITHUB_OUTPUT"; PDCA_REF=` + ref + ` bash "$SCRIPTS/install.sh" && cat "$GITHUB_OUTPUT"`)
}

func (j *job) want(got, text string) {
	j.Helper()
	if !strings.Contains(got, text) {
		j.Errorf("want %q in:\n%s", text, got)
	}
}

// serve offers release v1.0.0. A private server answers a download with its login page, and has the files in its API.
func serve(t *testing.T, private bool, binary string) string {
	t.Helper()
	for _, tool := range []string{"bash", "curl", "jq"} {
		if _, err := exec.LookPath(tool); err != nil {
			t.Skip(err)
		}
	}
	const asset, web, api = "pdca-action_linux_amd64", "/acme/gh-pdca/releases/download/v1.0.0/", "/api/v3/repos/acme/gh-pdca/releases/"
	sums := fmt.Sprintf("%x  %s\n", sha256.Sum256([]byte("binary")), asset)
	files := map[string]string{web + "checksums.txt": sums, web + asset: binary}
	if private {
		files = map[string]string{
			api + "tags/v1.0.0": `{"assets": [{"id": 1, "name": "checksums.txt"}, {"id": 2, "name": "` + asset + `"}]}`,
			api + "assets/1":    sums, api + "assets/2": binary,
		}
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		text, found := files[r.URL.Path]
		switch {
		case private && r.Header.Get("Authorization") != "Bearer made-up":
			fmt.Fprint(w, "<html>Sign in</html>")
		case found:
			fmt.Fprint(w, text)
		default:
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestEveryNameOfAReleaseGetsItsBinary(t *testing.T) {
	for _, private := range []bool{false, true} {
		j := newJob(t, serve(t, private, "binary"))
		for _, ref := range []string{"v1.0.0", "v1", "$(git rev-parse HEAD)"} {
			j.want(j.install(ref), "Using the binary of release v1.0.0")
			j.want(j.sh(`cd "$RUNNER_TEMP/pdca-action.bin" && cat pdca-action && rm pdca-action`), "binary")
		}
		j = newJob(t, serve(t, private, "tampered"))
		j.want(j.install("v1.0.0"), "does not match the checksums of release v1.0.0\nexit status 3")
	}
}

func TestAnyOtherRefIsCachedByItsSource(t *testing.T) {
	j := newJob(t, serve(t, true, "binary"))
	first := j.install("main")
	j.want(first, "cache-key=pdca-action-linux-amd64-")
	j.want(j.install("v2.0.0"), first) // The login page is no sign of tampering.
	j.sh("echo >>internal/a.go && git commit -q -am two")
	second := j.install("$(git rev-parse HEAD)")
	j.want(second, "cache-key=")
	if second == first {
		t.Error("another source has the same key")
	}
}

func TestAnEnterpriseServerTakesFromGitHubOnlyWhatCameFromThere(t *testing.T) {
	public := serve(t, false, "binary")
	j := newJob(t, public+"/enterprise")
	// This curl takes the test's server for github.com.
	j.write("bin/curl", fmt.Sprintf("#!/usr/bin/env bash\nfrom=https://github.com\nexec %s \"${@/$from/%s}\"\n",
		strings.TrimSpace(j.sh("command -v curl")), public))
	j.want(j.install("v1.0.0"), "cache-key=")
	j.write("acme/gh-pdca/go.mod", "module github.com/acme/gh-pdca\n")
	j.want(j.install("v1.0.0"), "Using the binary of release v1.0.0")
}

func TestTheBuildIgnoresTheSettingsForTheProjectsGo(t *testing.T) {
	j := newJob(t, "http://127.0.0.1")
	j.write("bin/go", "#!/bin/sh\n[ $1 = env ] || echo too old\n")
	j.write("new/go", "#!/bin/sh\n[ $1 = env ] && echo $GOTOOLCHAIN || echo \"[$GOTOOLCHAIN] [$GOFLAGS] $5\"\n")
	// actions/setup-go exports the first.
	out := j.sh(`GOTOOLCHAIN=local GOFLAGS=-mod=vendor PATH=$HOME/bin:$HOME/new:$PATH ` +
		`PDCA_SOURCE=. PDCA_PROGRAM=/x/git-pdca bash "$SCRIPTS/build.sh"`)
	j.want(out, "[auto] [] ./cmd/git-pdca")
}
