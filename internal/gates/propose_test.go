package gates

import (
	"strings"
	"testing"
	"testing/fstest"
)

func proposal(project files) string {
	fsys := fstest.MapFS{}
	for name, text := range project {
		fsys[name] = &fstest.MapFile{Data: []byte(text)}
	}
	var parts []string
	for _, g := range Propose(fsys) {
		parts = append(parts, string(g.ID)+": "+g.Cmd)
	}
	if setup := ProposeSetup(fsys); setup != "" {
		parts = append(parts, "setup: "+setup)
	}
	return strings.Join(parts, "; ")
}

func TestPropose(t *testing.T) {
	const scripts = `{"scripts": {"test": "vitest run", "lint": "eslint ."}}`
	const unittest = "class T(unittest.TestCase):"
	for _, c := range []struct {
		project files
		want    string
	}{
		{files{"README.md": ""}, ""},
		{files{"go.mod": ""}, "lint: go vet ./...; test: go test ./..."},
		{files{"Cargo.toml": "[workspace]"}, "test: cargo test --workspace"},
		{files{"go.mod": "", "Cargo.toml": ""}, "lint: go vet ./...; go-test: go test ./...; rust-test: cargo test"},
		{files{"package.json": "\uFEFF" + scripts, "package-lock.json": ""}, "lint: npm run lint; test: npm test; setup: npm ci"},
		{files{"package.json": scripts, "pnpm-lock.yaml": ""}, "lint: pnpm run lint; test: pnpm test; setup: pnpm install --frozen-lockfile"},
		{files{"package.json": scripts, "yarn.lock": ""}, "lint: yarn run lint; test: yarn test; setup: yarn install --frozen-lockfile"},
		{files{"package.json": scripts, "yarn.lock": "", ".yarnrc.yml": ""}, "lint: yarn run lint; test: yarn test; setup: yarn install --immutable"},
		{files{"package.json": `{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}`}, ""},
		{files{"package.json": `{"scripts": {"test": "node --test", "lint": "eslint --fix ."}}`}, "test: npm test; setup: npm install --no-package-lock"},
		{files{"package.json": "{"}, ""},
		{files{"pyproject.toml": "[project]"}, ""},
		{files{"pyproject.toml": "[tool.ruff]\n[tool.pytest.ini_options]", "uv.lock": ""}, "lint: uv run --locked ruff check .; test: uv run --locked python -m pytest"},
		{files{"poetry.lock": "", "tests/test_a.py": "def test_a(): pass"}, "test: poetry run python -m pytest; setup: poetry install"},
		{files{"test_a.py": unittest}, "test: python3 -m unittest"},
		{files{"tests/test_a.py": unittest}, "test: python3 -m unittest discover -s tests"},
		{files{"Makefile": ".PHONY: test lint\r\nall check: x\r\n\techo lint: no\r\n"}, "test: make check"},
		{files{"Makefile": "lint := x\n# lint: y\ntest:\n\tgo test\n", "go.mod": ""}, "lint: go vet ./...; test: make test"},
	} {
		if got := proposal(c.project); got != c.want {
			t.Errorf("%v:\n got %q\nwant %q", c.project, got, c.want)
		}
	}
}

func FuzzPropose(f *testing.F) {
	f.Add(`{"scripts": {"test": "x; rm y"}, "packageManager": "pnpm@$(x)"}`, "test lint::$(x)")
	f.Fuzz(func(t *testing.T, manifest, makefile string) {
		if got := proposal(files{"package.json": manifest, "Makefile": makefile}); strings.ContainsAny(got, "$`\"'\n") {
			t.Errorf("the project's text reached a command: %q", got)
		}
	})
}
