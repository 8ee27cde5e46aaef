package gates

import (
	"encoding/json"
	"io/fs"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// Propose returns the gates that suit the project at the root of fsys, linters
// first. They are named lint and test, or go-test and so on where several
// languages meet. A Makefile's own targets are taken over a language's defaults.
func Propose(fsys fs.FS) []config.Gate {
	p := project{fsys}
	var linters, tests []offer
	for _, t := range p.toolchains() {
		if t.lint != "" {
			linters = append(linters, offer{t.name, t.lint})
		}
		if t.test != "" {
			tests = append(tests, offer{t.name, t.test})
		}
	}
	return slices.Concat(p.gates("lint", []string{"lint"}, linters), p.gates("test", []string{"test", "check"}, tests))
}

// offer is one language's command for a kind of gate.
type offer struct{ language, cmd string }

// gates returns the gates of one kind: the first of targets that the Makefile has, or else each offer.
func (p project) gates(kind string, targets []string, offers []offer) []config.Gate {
	if i := slices.IndexFunc(targets, p.hasTarget); i >= 0 {
		return []config.Gate{config.NewGate(record.GateID(kind), "make "+targets[i])}
	}
	var gates []config.Gate
	for _, o := range offers {
		id := kind
		if len(offers) > 1 {
			id = o.language + "-" + kind
		}
		gates = append(gates, config.NewGate(record.GateID(id), o.cmd))
	}
	return gates
}

// ProposeSetup returns the command that readies a fresh checkout for the
// proposed gates, or "" if they need none.
func ProposeSetup(fsys fs.FS) string {
	var steps []string
	for _, t := range (project{fsys}).toolchains() {
		if t.setup != "" {
			steps = append(steps, t.setup)
		}
	}
	return strings.Join(steps, " && ")
}

// toolchain holds one language's commands. Any may be empty.
type toolchain struct{ name, lint, test, setup string }

// project reads a checkout. A file that cannot be read proposes nothing.
type project struct{ fsys fs.FS }

func (p project) toolchains() []toolchain {
	all := []toolchain{p.golang(), p.node(), p.python(), p.rust()}
	return slices.DeleteFunc(all, func(t toolchain) bool { return t.lint == "" && t.test == "" })
}

func (p project) golang() toolchain {
	if !p.has("go.mod") {
		return toolchain{}
	}
	return toolchain{name: "go", lint: "go vet ./...", test: "go test ./..."}
}

func (p project) rust() toolchain {
	t := toolchain{name: "rust"}
	if p.has("Cargo.toml") {
		t.test = "cargo test"
	}
	if strings.Contains(p.read("Cargo.toml"), "[workspace]") {
		t.test += " --workspace"
	}
	return t
}

func (p project) node() toolchain {
	var manifest struct {
		Scripts        map[string]string `json:"scripts"`
		PackageManager string            `json:"packageManager"`
	}
	if json.Unmarshal([]byte(p.read("package.json")), &manifest) != nil {
		return toolchain{}
	}
	// No setup may write a lock file, which would change the checkout.
	manager, t := "npm", toolchain{name: "node", setup: "npm install --no-package-lock"}
	switch {
	case p.has("pnpm-lock.yaml") || strings.HasPrefix(manifest.PackageManager, "pnpm@"):
		manager, t.setup = "pnpm", "pnpm install --frozen-lockfile"
	case p.has(".yarnrc.yml"):
		manager, t.setup = "yarn", "yarn install --immutable"
	case p.has("yarn.lock") || strings.HasPrefix(manifest.PackageManager, "yarn@"):
		manager, t.setup = "yarn", "yarn install --frozen-lockfile"
	case p.has("package-lock.json", "npm-shrinkwrap.json"):
		t.setup = "npm ci"
	}
	if isCheck(manifest.Scripts["lint"]) {
		t.lint = manager + " run lint"
	}
	if isCheck(manifest.Scripts["test"]) {
		t.test = manager + " test"
	}
	return t
}

// isCheck refuses a script that checks nothing, such as the one that `npm init`
// writes, and one that rewrites files or never exits.
func isCheck(script string) bool {
	for word := range strings.FieldsSeq(script) {
		if slices.Contains([]string{"--fix", "--write", "--watch", "--watchAll"}, word) {
			return false
		}
	}
	doNothing := []string{"echo", "exit", "true", "false", ":"}
	for step := range strings.FieldsFuncSeq(script, func(r rune) bool { return strings.ContainsRune("&;|", r) }) {
		words := strings.Fields(step)
		if len(words) > 0 && !slices.Contains(doNothing, words[0]) {
			return true
		}
	}
	return false
}

func (p project) python() toolchain {
	t := toolchain{name: "python"}
	settings := p.read("pyproject.toml", "setup.cfg", "tox.ini", "requirements*.txt")
	hasTests := p.has("test_*.py", "*_test.py", "test*/test_*.py", "test*/*_test.py", "test*/*/test_*.py")
	run, python := "", "python3"
	switch {
	case p.has("uv.lock"):
		run, python = "uv run --locked ", "python"
	case p.has("poetry.lock"):
		run, python, t.setup = "poetry run ", "python", "poetry install"
	}
	if strings.Contains(settings, "[tool.ruff") || p.has("ruff.toml", ".ruff.toml") {
		t.lint = run + "ruff check ."
	}
	switch {
	case p.has("pytest.ini", "conftest.py", "test*/conftest.py") || strings.Contains(settings, "pytest"):
		t.test = run + python + " -m pytest"
	case !hasTests:
	case !strings.Contains(p.read("test_*.py", "test*/test_*.py"), "TestCase)"):
		t.test = run + python + " -m pytest"
	case p.has("tests/test_*.py") && !p.has("tests/__init__.py"):
		// Without -s, unittest looks only in packages, finds nothing and may still exit 0.
		t.test = run + python + " -m unittest discover -s tests"
	case p.has("test/test_*.py") && !p.has("test/__init__.py"):
		t.test = run + python + " -m unittest discover -s test"
	default:
		t.test = run + python + " -m unittest"
	}
	return t
}

// hasTarget reports whether the Makefile has a rule for name.
func (p project) hasTarget(name string) bool {
	for line := range strings.Lines(p.read("GNUmakefile", "[Mm]akefile")) {
		targets, rest, hasColon := strings.Cut(line, ":")
		// A colon may also stand in a recipe, a comment, a variable's value or ":=".
		if !hasColon || strings.ContainsAny(targets, "\t#=") || strings.HasPrefix(strings.TrimLeft(rest, ":"), "=") {
			continue
		}
		if slices.Contains(strings.Fields(targets), name) {
			return true
		}
	}
	return false
}

func (p project) find(patterns []string) (files []string) {
	for _, pattern := range patterns {
		matches, _ := fs.Glob(p.fsys, pattern) // The patterns are ours, and valid.
		files = append(files, matches...)
	}
	return files
}

func (p project) has(patterns ...string) bool { return len(p.find(patterns)) > 0 }

// read joins the files that match.
func (p project) read(patterns ...string) string {
	var text strings.Builder
	for _, file := range p.find(patterns) {
		info, err := fs.Stat(p.fsys, file)
		if err != nil {
			continue
		}
		if !info.Mode().IsRegular() || info.Size() > record.MaxSize {
			continue
		}
		if data, err := fs.ReadFile(p.fsys, file); err == nil {
			text.WriteString(strings.TrimPrefix(string(data), "\uFEFF") + "\n")
		}
	}
	return text.String()
}
