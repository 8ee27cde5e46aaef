package detect

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/git-pdca/gh-pdca/internal/config"
)

// files maps paths to text. A file that starts with "#!" is executable.
type files map[string]string

func (f files) find(t *testing.T) []Project {
	t.Helper()
	listing := Listing{Read: func(file string) ([]byte, error) { return []byte(f[file]), nil }}
	for name, text := range f {
		listing.Files = append(listing.Files, File{Path: name, Executable: strings.HasPrefix(text, "#!")})
	}
	projects, err := Find(listing)
	if err != nil {
		t.Fatal(err)
	}
	return projects
}

// propose returns what init would, and checks that it makes a valid config.
func (f files) propose(t *testing.T, ignored ...string) Proposal {
	t.Helper()
	projects := f.find(t)
	p := Propose(projects, Offers(projects), ignored)
	text, err := config.Starter(p.Gates, p.Worktree)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := config.Parse(text); err != nil {
		t.Fatalf("%v:\n%s", err, text)
	}
	return p
}

func describe(p Proposal) string {
	var parts []string
	for _, g := range p.Gates {
		parts = append(parts, string(g.ID)+": "+g.Cmd)
	}
	if p.Worktree.Setup != "" {
		parts = append(parts, "setup: "+p.Worktree.Setup)
	}
	if len(p.Untested) > 0 {
		parts = append(parts, "untested: "+strings.Join(Manifests(p.Untested), " "))
	}
	return strings.Join(parts, "; ")
}

const (
	tested   = `{"scripts": {"test": "vitest run"}}`
	testCase = "class T(unittest.TestCase):"
	venv     = "python3 -m venv .venv && .venv/bin/pip install "
	inVenv   = ". .venv/bin/activate && "
)

func TestProposals(t *testing.T) {
	for name, c := range map[string]struct {
		files files
		want  string
	}{
		"nothing": {files{"README.md": ""}, ""},
		"go":      {files{"go.mod": ""}, "lint: go vet ./...; test: go test ./..."},
		"go modules": {
			files{
				"go.work": "use (\r\n\t./a // the API\r\n)\r\n", "a/go.mod": "", "a/a.go": "", "b/go.mod": "", "b/b.go": "",
				"tools/go.mod": "", "tools/tools.go": "", "a/testdata/go.mod": "", "a/testdata/x.go": "",
			},
			"a-lint: cd a && go vet ./...; b-lint: cd b && GOWORK=off go vet ./...; " +
				"a-test: cd a && go test ./...; b-test: cd b && GOWORK=off go test ./...",
		},
		"two languages": {
			files{"go.mod": "", "Cargo.toml": ""},
			"lint: go vet ./...; go-test: go test ./...; rust-test: cargo test",
		},
		"cargo workspace": {
			files{"Cargo.toml": "[workspace]\nexclude = ['x']", "Cargo.lock": "", "a/Cargo.toml": "", "x/Cargo.toml": ""},
			"rust-test: cargo test --workspace --locked; x-test: cd x && cargo test",
		},
		"npm": {
			files{"package.json": "\uFEFF" + `{"scripts": {"test": "jest", "lint": "eslint ."}}`, "package-lock.json": ""},
			"lint: npm run lint; test: npm test; setup: npm ci",
		},
		"a linter that rewrites": {
			files{"package.json": `{"scripts": {"test": "node --test", "lint": "eslint --fix ."}}`},
			"test: npm test; setup: npm install --no-package-lock",
		},
		"a placeholder": {
			files{"package.json": `{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}`},
			"untested: package.json",
		},
		"broken JSON": {files{"package.json": "{"}, "untested: package.json"},
		"tests of a build": {
			files{"package.json": `{"main": "dist/i.js", "scripts": {"test": "ava", "build": "tsc"}}`, "yarn.lock": ""},
			"test: yarn run build && yarn test; setup: yarn install --frozen-lockfile",
		},
		"new yarn": {
			files{"package.json": tested, "yarn.lock": "", ".yarnrc.yml": ""},
			"test: yarn test; setup: yarn install --immutable",
		},
		"the named manager": {
			files{
				"package.json": `{"packageManager": "npm@10", "scripts": {"test": "x"}}`,
				"yarn.lock":    "", "package-lock.json": "",
			},
			"test: npm test; setup: npm ci",
		},
		"bun workspace": {
			files{"package.json": `{"workspaces": ["p/*"], "scripts": {"test": "x"}}`, "bun.lock": "", "p/a/package.json": tested},
			"test: bun run test; setup: bun install --frozen-lockfile",
		},
		"pnpm members": {
			files{
				"package.json": "{}", "pnpm-lock.yaml": "", "pnpm-workspace.yaml": "packages:\n  - './p/*'\n",
				"p/a/package.json": tested, "p/b/package.json": "{}", "examples/e/package.json": tested,
			},
			"test: cd p/a && pnpm test; setup: pnpm install --frozen-lockfile; untested: p/b/package.json",
		},
		"nested projects": {
			files{"my web/package.json": tested, "my web/package-lock.json": "", "-x/package.json": tested, "Gemfile": ""},
			"node-test: cd ./-x && npm test; node-test-2: cd 'my web' && npm test; " +
				"setup: (cd ./-x && npm install --no-package-lock) && (cd 'my web' && npm ci); untested: Gemfile",
		},
		"vendored":        {files{"vendor/x/go.mod": "", "vendor/x/x.go": "", "a/node_modules/b/package.json": tested}, ""},
		"no Python tests": {files{"pyproject.toml": "[project]", "docs/requirements.txt": ""}, "untested: pyproject.toml"},
		"uv": {
			files{
				"pyproject.toml": "[tool.ruff]\n[dependency-groups]\ndev = ['ruff', {include-group = 'qa'}]\nqa = ['pytest>=8']",
				"uv.lock":        "", "tests/test_a.py": "",
			},
			"lint: uv run --no-sync ruff check .; test: uv run --no-sync python -m pytest; setup: uv sync --locked --group qa",
		},
		"uv members": {
			files{
				"pyproject.toml": "[tool.uv.workspace]\nmembers = ['p/*']", "uv.lock": "",
				"p/a/pyproject.toml": "[dependency-groups]\ndev = ['pytest']", "p/a/tests/test_a.py": "",
			},
			"test: cd p/a && uv run --no-sync python -m pytest; setup: uv sync --locked --all-packages",
		},
		"poetry": {
			files{"pyproject.toml": "[tool.poetry.group.test.dependencies]\npytest = '*'", "tests/test_a.py": ""},
			"test: poetry run python -m pytest; " +
				"setup: POETRY_VIRTUALENVS_IN_PROJECT=true poetry install --no-interaction --with test",
		},
		"pip extras": {
			files{
				"pyproject.toml":  "[project.optional-dependencies]\ntest = ['pytest-cov']\n[tool.ruff]",
				"tests/test_a.py": "", "examples/test_b.py": "",
			},
			"test: " + inVenv + "python -m pytest --ignore=examples; setup: " + venv + "-e '.[test]'",
		},
		"pip lists": {
			files{"requirements.txt": "", "requirements-dev.txt": "", "requirements-docs.txt": "", "test_a.py": "def test(): 0"},
			"test: " + inVenv + "python -m pytest; setup: " + venv + "-r requirements.txt -r requirements-dev.txt pytest",
		},
		"unittest":          {files{"test_a.py": testCase}, "test: python3 -m unittest"},
		"unittest in tests": {files{"tests/test_a.py": testCase}, "test: python3 -m unittest discover -s tests"},
		"tests that unittest would miss": {
			files{"tests/test_a.py": testCase, "tests/deep/test_b.py": testCase},
			"test: " + inVenv + "python -m pytest; setup: " + venv + "pytest",
		},
		"maven modules": {files{"pom.xml": "<module>a</module>", "a/pom.xml": "", "mvnw": "#!"}, "test: ./mvnw -B test"},
		"gradle": {
			files{"settings.gradle.kts": "", "app/build.gradle.kts": "", "gradlew": ""},
			"test: bash gradlew --no-daemon test",
		},
		"make": {files{"Makefile": ".PHONY: test lint\r\nall check: x\r\n\techo lint: no\r\n"}, "test: make check"},
		"make over defaults": {
			files{
				"Makefile": "lint := x\n# lint: y\ntest:\n\tcd a && npm test\n", "go.mod": "",
				"a/package.json": tested, "a/package-lock.json": "", "b/Cargo.toml": "",
			},
			"lint: go vet ./...; make-test: make test; b-test: cd b && cargo test; setup: cd a && npm ci",
		},
		"make in a virtualenv": {
			files{"Makefile": "test:", "requirements.txt": "pytest", "test_a.py": ""},
			"test: " + inVenv + "make test; setup: " + venv + "-r requirements.txt",
		},
		"make with no test": {files{"Makefile": "all:"}, "untested: Makefile"},
	} {
		t.Run(name, func(t *testing.T) {
			if got := describe(c.files.propose(t)); got != c.want {
				t.Errorf("\n got %s\nwant %s", got, c.want)
			}
		})
	}
}

func TestAProjectNamesItsFiles(t *testing.T) {
	got := files{".nvmrc": "", "web/package.json": tested, "web/yarn.lock": ""}.find(t)
	want := []Project{{
		Ecosystem: Yarn, Dir: "web", Manifest: "web/package.json", LockFile: "web/yarn.lock", VersionFile: ".nvmrc",
		Test: "yarn test", Setup: "yarn install --frozen-lockfile",
		Inputs: []string{"web/package.json", "web/yarn.lock", "web/.npmrc", "web/patches", "web/.yarnrc*", "web/.yarn"},
	}}
	if diff := cmp.Diff(want, got, cmpopts.IgnoreUnexported(Project{})); diff != "" {
		t.Error(diff)
	}
}

func TestSetupRunsAgainForWhatItReads(t *testing.T) {
	withScript := func(script string) string { return `{"scripts": {"test": "x", "prepare": "` + script + `"}}` }
	for _, c := range []struct {
		files   files
		changed string
		want    bool
	}{
		{files{"package.json": tested, "package-lock.json": ""}, "package-lock.json", true},
		{files{"package.json": tested, "package-lock.json": ""}, "src/a.js", false},
		{files{"[a]/package.json": tested}, "[a]/package.json", true},
		{files{"package.json": withScript("husky || true")}, "src/a.js", false},
		{files{"package.json": withScript("tsc")}, "src/a.js", true},
		{files{"package.json": `{"scripts": {"test": "x"}, "dependencies": {"a": "file:lib"}}`}, "lib/a.js", true},
		{files{"package.json": `{"workspaces": {"packages": ["*"]}}`, "a/package.json": tested}, "b/package.json", true},
		{files{"setup.py": "", "test_a.py": ""}, "a.py", false},
		{files{"setup.py": "", "test_a.py": ""}, "requirements/base.txt", true},
		{files{"setup.py": "ext_modules=[]", "test_a.py": ""}, "a.c", true},
	} {
		inputs := c.files.propose(t).Worktree.Inputs
		if got := len(inputs) == 0 || inputs.Match(c.changed); got != c.want {
			t.Errorf("%v: with the inputs %q, a change to %s reruns setup: %t", c.files, inputs, c.changed, got)
		}
	}
}

func TestCachesAreKeptAndDotenvFilesCopied(t *testing.T) {
	got := files{
		"a/Cargo.toml": "",
	}.propose(t, ".env", ".env.production", "a/.env.test", "b/.env", "a/target/").Worktree
	want := config.Worktree{Keep: config.Globs{"a/target"}, Copy: config.Globs{".env", "a/.env.test"}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestADeclinedGateNeedsNoSetup(t *testing.T) {
	projects := files{"Cargo.toml": "", "web/package.json": tested}.find(t)
	got := describe(Propose(projects, Offers(projects)[:1], nil))
	if want := "rust-test: cargo test; untested: web/package.json"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestManyProjectsShareAGate(t *testing.T) {
	many := files{}
	for i := range 300 {
		many[fmt.Sprintf("c%d/Cargo.toml", i)] = ""
	}
	p := many.propose(t)
	if len(p.Gates) != 1 || strings.Count(p.Gates[0].Cmd, "cargo test") != 300 || len(p.Untested) > 0 {
		t.Error(describe(p))
	}
}

func TestAnUnreadableFileIsAnError(t *testing.T) {
	broken := errors.New("broken")
	_, err := Find(
		Listing{Files: []File{{Path: "package.json"}}, Read: func(string) ([]byte, error) { return nil, broken }},
	)
	if !errors.Is(err, broken) {
		t.Errorf("got %v", err)
	}
}

func FuzzPropose(f *testing.F) {
	f.Add(`{"scripts": {"test": "x; rm y"}, "packageManager": "pnpm@$(x)"}`, "test lint::$(x)")
	f.Fuzz(func(t *testing.T, manifest, makefile string) {
		got := describe(files{"package.json": manifest, "Makefile": makefile}.propose(t))
		if strings.ContainsAny(got, "$`\"'\n") {
			t.Errorf("the project's text reached a command: %q", got)
		}
	})
}
