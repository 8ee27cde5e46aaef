package detect

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/phrase"
)

// pythonPackage is a directory of Python code, with what its files declare.
type pythonPackage struct {
	dir       string
	pyproject pyproject
	// settings is the text of its configuration files.
	settings string
	// tests are its test files, and nested the directories of the packages below it.
	tests, nested []string
	// runner is pytest, unittest or "".
	runner   string
	usesRuff bool
}

// findPython finds each package. All get a virtualenv of their own, in .venv, but for a uv workspace, which shares one.
func findPython(t *tree) []Project {
	manifests := []string{"pyproject.toml", "setup.py", "setup.cfg", "requirements*.txt", "uv.lock", "poetry.lock"}
	dirs := t.dirsWith(manifests...)
	if !slices.Contains(dirs, ".") {
		dirs = slices.Insert(dirs, 0, ".") // Tests need no manifest.
	}
	var packages []pythonPackage
	for _, dir := range dirs {
		pkg := readPython(t, dir, dirs)
		// A list of requirements with no tests is mostly for a tool, such as the one that builds the docs.
		if pkg.runner != "" || t.has(dir, "pyproject.toml", "setup.py") {
			packages = append(packages, pkg)
		}
	}
	var (
		projects []Project
		// workspaces has the root's project for each member of a uv workspace.
		workspaces = map[string]Project{}
	)
	for _, pkg := range packages {
		p := Project{
			Dir: pkg.dir, Manifest: cmp.Or(t.first(pkg.dir, manifests...), cmp.Or(pkg.tests...)),
			VersionFile: t.nearest(pkg.dir, ".python-version"),
		}
		root, isUVMember := workspaces[pkg.dir]
		switch {
		case isUVMember:
			p.Ecosystem, p.LockFile, p.enter = UV, root.LockFile, root.enter
			pkg.usesRuff = pkg.usesRuff && root.Lint == ""
		case t.has(pkg.dir, "uv.lock") || pkg.pyproject.Tool.UV != nil && !t.has(pkg.dir, "poetry.lock"):
			members := pkg.uvMembers(packages)
			installWithUV(t, &p, append(members, pkg))
			p.Lint = pkg.lintCommand(p.enter)
			for _, member := range members {
				workspaces[member.dir] = p
			}
		case t.has(pkg.dir, "poetry.lock") || pkg.pyproject.Tool.Poetry != nil:
			installWithPoetry(t, &p, pkg)
		default:
			installWithPip(t, &p, pkg)
		}
		p.Lint, p.Test = pkg.lintCommand(p.enter), pkg.testCommand(t, p.enter)
		projects = append(projects, p)
	}
	return projects
}

// readPython reads the package at dir, which is one of dirs.
func readPython(t *tree, dir string, dirs []string) pythonPackage {
	pkg := pythonPackage{dir: dir, pyproject: parsePyproject(t.read(t.first(dir, "pyproject.toml")))}
	files := t.all(dir, "pyproject.toml", "setup.py", "setup.cfg", "tox.ini", "pytest.ini")
	pkg.settings = t.read(append(files, requirementFiles(t, dir)...)...)
	hasManifest := pkg.settings != ""
	for _, file := range t.below(dir, dirs, "test_*.py", "*_test.py", "tests.py") {
		top, _, isNested := strings.Cut(relative(dir, file), "/")
		if !isNested || top == "test" || top == "tests" || hasManifest && !isSetAside(top) {
			pkg.tests = append(pkg.tests, file)
		}
	}
	for _, other := range dirs {
		if other != dir && within(other, dir) && len(t.below(other, nil, "test_*.py", "*_test.py")) > 0 {
			pkg.nested = append(pkg.nested, other)
		}
	}
	const sample = 20
	switch {
	case len(pkg.tests) == 0:
	case strings.Contains(pkg.settings, "pytest") || len(t.below(dir, dirs, "conftest.py")) > 0:
		pkg.runner = "pytest"
	case areAllTestCases(t, pkg.tests[:min(len(pkg.tests), sample)]) && pkg.unittestStart(t) != "":
		pkg.runner = "unittest"
	default:
		pkg.runner = "pytest"
	}
	// Ruff's rules change with its version, so it is a gate only where the project installs it.
	configuresRuff := strings.Contains(pkg.settings, "[tool.ruff") || t.has(dir, "ruff.toml", ".ruff.toml")
	pkg.usesRuff = configuresRuff && pkg.declares(t, "ruff")
	return pkg
}

// areAllTestCases reports whether unittest would find the tests of each file.
func areAllTestCases(t *tree, files []string) bool {
	return !slices.ContainsFunc(files, func(file string) bool {
		text := t.read(file)
		isPytests := strings.Contains("\n"+text, "\ndef test") || strings.Contains(text, "import pytest")
		return isPytests || !strings.Contains(text, "TestCase") || !strings.HasPrefix(path.Base(file), "test")
	})
}

// unittestStart returns the directory from which unittest finds every test file, or "" if there is none.
// It looks only in packages below that directory, and may exit 0 when it finds nothing.
func (pkg pythonPackage) unittestStart(t *tree) string {
	for _, start := range []string{pkg.dir, path.Join(pkg.dir, "tests"), path.Join(pkg.dir, "test")} {
		isMissed := func(file string) bool {
			dir := path.Dir(file)
			for dir != start && dir != "." && t.has(dir, "__init__.py") {
				dir = path.Dir(dir)
			}
			return dir != start
		}
		if !slices.ContainsFunc(pkg.tests, isMissed) {
			return start
		}
	}
	return ""
}

// declares reports whether the package lists a tool among its dependencies of any kind.
func (pkg pythonPackage) declares(t *tree, tool string) bool {
	listed := slices.Collect(strings.Lines(t.read(requirementFiles(t, pkg.dir)...)))
	return requires(listed, tool) || pkg.pyproject.declares(tool)
}

// tools returns what the package's gates run.
func (pkg pythonPackage) tools() []string {
	var tools []string
	if pkg.runner == "pytest" {
		tools = append(tools, "pytest")
	}
	if pkg.usesRuff {
		tools = append(tools, "ruff")
	}
	return tools
}

func (pkg pythonPackage) lintCommand(enter string) string {
	if !pkg.usesRuff {
		return ""
	}
	return enter + "ruff check ."
}

func (pkg pythonPackage) testCommand(t *tree, enter string) string {
	python := enter + "python"
	if enter == "" {
		python = "python3"
	}
	switch {
	case pkg.runner == "":
		return ""
	case t.has(pkg.dir, "manage.py") && !strings.Contains(pkg.settings, "pytest"):
		return python + " manage.py test"
	case pkg.runner == "unittest" && pkg.unittestStart(t) == pkg.dir:
		return python + " -m unittest"
	case pkg.runner == "unittest":
		return python + " -m unittest discover -s " + path.Base(pkg.unittestStart(t))
	}
	command := python + " -m pytest"
	if strings.Contains(pkg.settings, "testpaths") {
		return command
	}
	// Left alone, pytest collects from all of the tree. A nested package has a gate of its own.
	for _, dir := range outermost(pkg.nested) {
		command += " --ignore=" + phrase.ShellWord(relative(pkg.dir, dir))
	}
	for _, file := range t.below(pkg.dir, nil, "test_*.py", "*_test.py") {
		top, _, _ := strings.Cut(relative(pkg.dir, file), "/")
		flag := " --ignore=" + phrase.ShellWord(top)
		if isSetAside(top) && !slices.Contains(pkg.tests, file) && !strings.Contains(command+" ", flag+" ") {
			command += flag
		}
	}
	return command
}
