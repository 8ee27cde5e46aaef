package workflow_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/git-pdca/gh-pdca/internal/detect"
	"github.com/git-pdca/gh-pdca/internal/render"
	"github.com/git-pdca/gh-pdca/internal/workflow"
)

const pinned = "acme/gh-pdca@0123456789abcdef0123456789abcdef01234567 # v2.0.0"

var files = []string{render.FileGatesWorkflow, render.FileVerdictWorkflow, render.FilePlanWorkflow}

func everything() workflow.Site {
	site := workflow.Site{Action: pinned}
	for _, e := range []detect.Ecosystem{
		detect.Go, detect.NPM, detect.PNPM, detect.Yarn, detect.Bun, detect.UV, detect.Poetry, detect.Pip,
		detect.Cargo, detect.Maven, detect.Gradle, detect.Make, detect.Other,
	} {
		site.Projects = append(site.Projects, detect.Project{Ecosystem: e})
	}
	return site
}

func released(t *testing.T, file string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", "released", filepath.Base(file)))
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(data), "OWNER/REPO@REF", "acme/gh-pdca@v1.0.0")
}

func TestWorkflowsPassTheLinters(t *testing.T) {
	sites := []workflow.Site{everything(), {Action: pinned, SelfHosted: true}}
	for _, linter := range [][]string{{"actionlint"}, {"zizmor", "--offline", "--strict-collection"}} {
		t.Run(linter[0], func(t *testing.T) {
			if _, err := exec.LookPath(linter[0]); err != nil {
				t.Skip(err)
			}
			args := linter[1:]
			for _, site := range sites {
				dir := t.TempDir()
				for _, file := range files {
					name := filepath.Join(dir, filepath.Base(file))
					if err := os.WriteFile(name, workflow.New(file, site), 0o600); err != nil {
						t.Fatal(err)
					}
					args = append(args, name)
				}
			}
			if out, err := exec.Command(linter[0], args...).CombinedOutput(); err != nil {
				t.Errorf("%v\n%s", err, out)
			}
		})
	}
}

func TestGatesGetTheToolsOfTheirProjects(t *testing.T) {
	type projects = []detect.Project
	module := detect.Project{Ecosystem: detect.Go, VersionFile: "api/go.mod"}
	for _, tc := range []struct {
		projects     projects
		want, absent string
	}{
		{nil, "actions/checkout@", "setup-"},
		{projects{module}, `go-version-file: "api/go.mod"`, "actions/cache"},
		{projects{module, module}, `go-version: "stable"`, "version-file"},
		{projects{{Ecosystem: detect.NPM, VersionFile: "a: b/.nvmrc"}}, `node-version-file: "a: b/.nvmrc"`, "corepack"},
		{projects{{Ecosystem: detect.NPM, VersionFile: "${{ x }}/.nvmrc"}}, `node-version: "lts/*"`, "{{ x"},
		{projects{{Ecosystem: detect.PNPM}}, "corepack enable", "~/.npm"},
		{projects{{Ecosystem: detect.Bun, VersionFile: ".bun-version"}}, "bun-version-file", "node-version-file"},
		{projects{{Ecosystem: detect.Pip}}, "~/.cache/pip", "poetry"},
		{projects{{Ecosystem: detect.Poetry}}, "pip install poetry", "setup-uv"},
		{projects{{Ecosystem: detect.UV}}, "setup-uv", "setup-python"},
	} {
		got := string(workflow.New(render.FileGatesWorkflow, workflow.Site{Action: pinned, Projects: tc.projects}))
		if !strings.Contains(got, tc.want) || strings.Contains(got, tc.absent) {
			t.Errorf("want %q and no %q in:\n%s", tc.want, tc.absent, got)
		}
	}
}

// A change to a template fails this until Update makes it too.
func TestUpdateMakesAReleasedWorkflowANewOne(t *testing.T) {
	for _, file := range files {
		for _, end := range []string{"\n", "\r\n"} {
			want := strings.ReplaceAll(string(workflow.New(file, everything())), "\n", end)
			for _, from := range []string{strings.ReplaceAll(released(t, file), "\n", end), want} {
				got, kept := workflow.Update(file, []byte(from), everything())
				if string(got) != want || len(kept) > 0 {
					t.Errorf("%s kept %q, and is:\n%s", file, kept, got)
				}
			}
		}
	}
}

func TestUpdateLosesNoEdit(t *testing.T) {
	const comment = "      # Install what the gates need here.\n"
	const otherAction = "      - uses: acme/other@v1\n        with:\n          mode: setup\n"
	for _, tc := range []struct {
		file, was, edited string
		kept              []string
	}{
		{render.FileGatesWorkflow, comment, "      - run: make tools\n" + comment, nil},
		{render.FileGatesWorkflow, comment, comment + "      - uses: acme/tools@v1 # Ours.\n", nil},
		{render.FileGatesWorkflow, comment, otherAction, nil},
		{render.FilePlanWorkflow, "      - id: ready\n", otherAction + "      - id: ready\n", nil},
		{render.FileGatesWorkflow, "runs-on: ubuntu-latest\n", "runs-on: big\n    timeout-minutes: 9\n", nil},
		{render.FileGatesWorkflow, "    runs-on:", "    if: github.actor != 'x'\n    runs-on:", []string{"jobs.gates.if"}},
		{render.FileGatesWorkflow, "\non:\n", "\nrun-name: Mine\non:\n", []string{"run-name"}},
		{render.FileVerdictWorkflow, "          mode:", "          commit: none\n          mode:", nil},
		{render.FileVerdictWorkflow, "      checks: read\n", "      checks: read\n      issues: write\n", nil},
		{render.FileVerdictWorkflow, "actions: read", "actions: none", []string{"jobs.verdict.permissions.actions"}},
	} {
		edited := strings.Replace(released(t, tc.file), tc.was, tc.edited, 1)
		data, kept := workflow.Update(tc.file, []byte(edited), everything())
		got := string(data)
		lost := !strings.Contains(got, strings.TrimSuffix(tc.edited, "\n")) || !strings.Contains(got, pinned)
		doubled := strings.Contains(tc.edited, "tools") && strings.Contains(got, "setup-go")
		if lost || doubled || !slices.Equal(kept, tc.kept) {
			t.Errorf("with %q it kept %q, and is:\n%s", tc.edited, kept, got)
		}
	}
}
