//go:build rig

package action_test

import (
	"archive/zip"
	"bytes"
	"strings"
	"testing"

	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/forge/github/githubtest"
	"github.com/git-pdca/gh-pdca/internal/render"
)

// Each project's tests pass once the file "app" says "fixed", on the toolchain that its
// step installs. Those of Node and Python need a dependency that only their setup brings.
func rigProjects(t *testing.T) map[string]map[string]string {
	t.Helper()
	return map[string]map[string]string{
		"go": {
			"go.mod": "module example.com/app\n\ngo 1.22\n",
			"app_test.go": `package app

import (
	"os"
	"testing"
)

func TestApp(t *testing.T) {
	if app, _ := os.ReadFile("app"); string(app) != "fixed\n" || os.Getenv("TOOLCHAIN") != "go" {
		t.Fail()
	}
}
`,
		},
		"node": {
			".gitignore":   "node_modules\n",
			".nvmrc":       "22\n",
			"package.json": `{"scripts": {"test": "node test.js"}, "devDependencies": {"want": "file:vendor/want"}}`,
			"test.js": `const { equal } = require("assert");
equal(require("fs").readFileSync("app", "utf8"), require("want"));
equal(process.env.TOOLCHAIN, "node");
`,
			"vendor/want/package.json": `{"name": "want", "version": "1.0.0"}`,
			"vendor/want/index.js":     `module.exports = "fixed\n";`,
		},
		"python": {
			".gitignore":                       ".venv\n__pycache__\n",
			"requirements.txt":                 "./vendor/want-1.0-py3-none-any.whl\n",
			"vendor/want-1.0-py3-none-any.whl": wheel(t, `TEXT = "fixed\n"`),
			"test_app.py": `import os, pathlib, unittest, want

class App(unittest.TestCase):
    def test_app(self):
        self.assertEqual(pathlib.Path("app").read_text(), want.TEXT)
        self.assertEqual(os.environ["TOOLCHAIN"], "python")
`,
		},
	}
}

// wheel packs the Python module "want".
func wheel(t *testing.T, code string) string {
	t.Helper()
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for name, text := range map[string]string{
		"want.py":                     code,
		"want-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: want\nVersion: 1.0\n",
		"want-1.0.dist-info/WHEEL":    "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
		"want-1.0.dist-info/RECORD":   "",
	} {
		file, err := archive.Create(name)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := file.Write([]byte(text)); err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return packed.String()
}

func TestRigTakesAProjectFromInitToAMergeWithNoHandEdit(t *testing.T) {
	for name, files := range rigProjects(t) {
		t.Run(name, func(t *testing.T) {
			r := rigOn(t, func() *world { return emptyWorld(t) })
			// There is no registry to ask about audits or updates.
			r.env = append(r.env, "npm_config_offline=true", "PIP_NO_INDEX=1")
			for file, text := range files {
				r.write(file, text)
			}
			r.git("add", ".")
			r.commit("app", "broken\n")
			r.git("push", "-q", "origin", "main")
			r.git("tag", "-a", "-m", "Release", "v1.0.0")
			r.git("push", "-q", r.release("v1.0.0").Remote("acme"), "main", "v1.0.0")
			r.uses = "acme/gh-pdca@" + r.git("rev-parse", "HEAD")
			out, code := r.pdca("init", "--yes", "--action", "acme/gh-pdca@v1.0.0", "--protect")
			if code != 0 {
				t.Fatalf("init exited %d:\n%s", code, out)
			}

			r.openForkPull()
			_, gated := r.must(render.FileGatesWorkflow, r.pull.Event("pull_request"),
				"Using the binary of release v1.0.0", "Gate test: pass")
			r.must(render.FileVerdictWorkflow, gated, "verdict=pending", "state=AWAITING_SIGNOFF")
			if err := r.pull.Merge("acme", forge.Squash); err == nil {
				t.Fatal("it was merged before anyone accepted it")
			}
			r.pull.Review("acme", forge.Approved, "")
			r.must(render.FileVerdictWorkflow, r.skipsGates(r.pull.Event("pull_request_review")), "verdict=success")
			r.ok(r.pull.Merge("acme", forge.Squash))
			r.must(render.FileVerdictWorkflow, r.skipsGates(r.pull.Event("pull_request")), "verdict=success")
			if got := r.repo.Git("log", "-1", "--format=%s", "pdca/ledger"); !strings.Contains(got, "merged") {
				t.Errorf("the ledger has %q", got)
			}
		})
	}
}

// skipsGates runs the gates' workflow for an event that must start no job, and returns the event of the run's end.
func (r *rig) skipsGates(event githubtest.Event) githubtest.Event {
	log, ended := r.must(render.FileGatesWorkflow, event)
	if strings.Contains(log, "Job succeeded") {
		r.Fatalf("the gates' job started for %s:\n%s", event.Name, log)
	}
	return ended
}
