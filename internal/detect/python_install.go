package detect

import (
	"path"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/phrase"
)

func (pkg pythonPackage) uvMembers(packages []pythonPackage) []pythonPackage {
	uv := pkg.pyproject.Tool.UV
	if uv == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(packages), func(other pythonPackage) bool {
		return !isMember(pkg.dir, uv.Workspace.Members, other.dir) || isMember(pkg.dir, uv.Workspace.Exclude, other.dir)
	})
}

// installWithUV sets how the packages of a workspace, or a single one, are installed.
func installWithUV(t *tree, p *Project, packages []pythonPackage) {
	p.Ecosystem, p.LockFile, p.enter = UV, t.first(p.Dir, "uv.lock"), "uv run --no-sync "
	p.Setup = "uv sync"
	if p.LockFile != "" {
		p.Setup += " --locked"
	}
	manifest := "pyproject.toml"
	if len(packages) > 1 {
		p.Setup, manifest = p.Setup+" --all-packages", "**/pyproject.toml"
	}
	var tools, groups, extras []string
	for _, pkg := range packages {
		tools = append(tools, pkg.tools()...)
	}
	for _, pkg := range packages {
		groups = append(groups, listsFor(pkg.pyproject.groups(), tools)...)
		extras = append(extras, listsFor(pkg.pyproject.extras(), tools)...)
	}
	groups = slices.DeleteFunc(groups, func(name string) bool { return name == "dev" }) // It is the default.
	p.Setup += flags("--group", groups) + flags("--extra", extras)
	hasPytest := slices.ContainsFunc(packages, func(pkg pythonPackage) bool { return pkg.pyproject.declares("pytest") })
	if slices.Contains(tools, "pytest") && !hasPytest {
		p.Setup += " && uv pip install pytest"
	}
	if !slices.ContainsFunc(packages, pythonPackage.compiles) {
		p.Inputs = under(p.Dir, manifest, "uv.lock", "uv.toml", ".python-version")
	}
}

func installWithPoetry(t *tree, p *Project, pkg pythonPackage) {
	p.Ecosystem, p.LockFile, p.enter = Poetry, t.first(p.Dir, "poetry.lock"), "poetry run "
	// Poetry's usual place for a virtualenv is outside the workspace, where a removed dependency would live on.
	p.Setup = "POETRY_VIRTUALENVS_IN_PROJECT=true poetry install --no-interaction" +
		flags("--with", listsFor(pkg.pyproject.groups(), pkg.tools())) +
		flags("--extras", listsFor(pkg.pyproject.extras(), pkg.tools()))
	if pkg.runner == "pytest" && !pkg.pyproject.declares("pytest") {
		p.Setup += " && poetry run pip install pytest"
	}
	if !pkg.compiles() {
		p.Inputs = under(p.Dir, "pyproject.toml", "poetry.lock", "poetry.toml")
	}
}

func installWithPip(t *tree, p *Project, pkg pythonPackage) {
	p.Ecosystem = Pip
	var wanted []string
	for _, file := range requirementFiles(t, pkg.dir) {
		wanted = append(wanted, "-r "+phrase.ShellWord(relative(pkg.dir, file)))
	}
	if pkg.pyproject.Project != nil || pkg.pyproject.BuildSystem != nil || t.has(pkg.dir, "setup.py") {
		wanted = append(wanted, "-e "+phrase.ShellWord("."+pkg.pipExtras()))
	}
	groups := listsFor(pkg.pyproject.groups(), pkg.tools())
	if len(groups) > 0 {
		wanted = append(wanted, strings.TrimSpace(flags("--group", groups)))
	}
	if pkg.runner == "pytest" && !pkg.declares(t, "pytest") {
		wanted = append(wanted, "pytest")
	}
	if len(wanted) == 0 {
		return
	}
	p.enter, p.Setup = ". .venv/bin/activate && ", "python3 -m venv .venv && "
	if len(groups) > 0 {
		p.Setup += ".venv/bin/pip install 'pip>=25.1' && " // The first that knows --group.
	}
	p.Setup += ".venv/bin/pip install " + strings.Join(wanted, " ")
	if !pkg.compiles() {
		p.Inputs = under(p.Dir, "pyproject.toml", "setup.{py,cfg}", "**/*{requirements,constraints}*")
	}
}

// pipExtras returns the extras that tests need, as in "[test]", or "".
func (pkg pythonPackage) pipExtras() string {
	extras := listsFor(pkg.pyproject.extras(), pkg.tools())
	if pkg.pyproject.Project == nil && strings.Contains(pkg.settings, "extras_require") {
		// setup.py is a program, so its extras are told by the look of them. Pip only warns of one that is absent.
		for _, name := range testLists {
			isThere := func(form string) bool { return strings.Contains(pkg.settings, form) }
			if slices.ContainsFunc([]string{`"` + name + `":`, "'" + name + "':", "\n" + name + " ="}, isThere) {
				return "[" + name + "]"
			}
		}
	}
	if len(extras) == 0 {
		return ""
	}
	return "[" + strings.Join(extras, ",") + "]"
}

// requirementFiles returns the lists of what the code and its tests need, and not those for docs or deployment.
func requirementFiles(t *tree, dir string) []string {
	forTests := t.all(dir, "requirements?test*.txt", "test*?requirements.txt")
	forTests = slices.Concat(forTests, t.all(path.Join(dir, "requirements"), "test*.txt"),
		t.all(path.Join(dir, "tests"), "requirements.txt"), t.all(path.Join(dir, "test"), "requirements.txt"))
	if len(forTests) == 0 {
		forTests = slices.Concat(t.all(dir, "requirements?dev*.txt", "dev?requirements.txt"),
			t.all(path.Join(dir, "requirements"), "dev*.txt"))
	}
	return slices.Concat(t.all(dir, "requirements.txt"), t.all(path.Join(dir, "requirements"), "base.txt"), forTests)
}

// compiles reports whether an install builds from the sources, so that an edit to them needs another.
func (pkg pythonPackage) compiles() bool {
	signs := []string{
		"ext_modules", "ext-modules", "cython", "cffi_modules", "maturin", "setuptools-rust", "scikit-build",
		"meson-python", "pybind11", "[tool.poetry.build]",
	}
	settings := strings.ToLower(pkg.settings)
	return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(settings, sign) })
}

// flags gives a flag once for each distinct value, with a space in front.
func flags(flag string, values []string) string {
	var text strings.Builder
	for _, value := range slices.Compact(slices.Sorted(slices.Values(values))) {
		text.WriteString(" " + flag + " " + phrase.ShellWord(value))
	}
	return text.String()
}
