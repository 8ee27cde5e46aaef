package detect

import (
	"cmp"
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// nodePackage is a package.json.
type nodePackage struct {
	Main            string            `json:"main"`
	PackageManager  string            `json:"packageManager"`
	Scripts         map[string]string `json:"scripts"`
	Dependencies    map[string]string `json:"dependencies"`
	DevDependencies map[string]string `json:"devDependencies"`
	// Workspaces is a list of patterns, or an object that has the list as "packages".
	Workspaces json.RawMessage `json:"workspaces"`

	dir string
}

// findNode finds each package. A workspace is installed once, at its root, and
// a script there stands for the scripts of that name in its members.
func findNode(t *tree) []Project {
	var packages []nodePackage
	for _, dir := range t.dirsWith("package.json", "pnpm-workspace.yaml") {
		pkg := nodePackage{dir: dir}
		_ = json.Unmarshal([]byte(t.read(t.first(dir, "package.json"))), &pkg) // What cannot be read has no scripts.
		packages = append(packages, pkg)
	}
	var projects []Project
	for len(packages) > 0 {
		root, patterns := packages[0], packages[0].memberPatterns(t)
		var members, rest []nodePackage
		for _, pkg := range packages[1:] {
			if isMember(root.dir, patterns, pkg.dir) {
				members = append(members, pkg)
			} else {
				rest = append(rest, pkg)
			}
		}
		projects, packages = append(projects, nodeWorkspace(t, root, members)...), rest
	}
	return projects
}

func (pkg nodePackage) memberPatterns(t *tree) []string {
	var list struct{ Packages []string }
	// Each form that the file does not use fails to parse, and adds nothing.
	_ = json.Unmarshal(pkg.Workspaces, &list.Packages)
	_ = json.Unmarshal(pkg.Workspaces, &list)
	_ = yaml.Unmarshal([]byte(t.read(t.first(pkg.dir, "pnpm-workspace.yaml"))), &list)
	return list.Packages
}

// nodeWorkspace returns the project of a root, and those of the members that it does not test.
func nodeWorkspace(t *tree, root nodePackage, members []nodePackage) []Project {
	manager, lockFile := nodeManager(t, root)
	all := append([]nodePackage{root}, members...)
	describe := func(pkg nodePackage, builds []nodePackage) Project {
		return Project{
			Ecosystem: manager, Dir: pkg.dir, Manifest: t.first(pkg.dir, "package.json", "pnpm-workspace.yaml"),
			LockFile: lockFile, VersionFile: t.nearest(pkg.dir, ".nvmrc", ".node-version", ".bun-version"),
			Lint: pkg.command(manager, "lint"), Test: pkg.testCommand(t, manager, builds),
		}
	}
	top := describe(root, all)
	top.Setup, top.Inputs = nodeInstall(t, root, manager, lockFile), nodeInputs(t, all, manager, lockFile)
	projects := []Project{top}
	for _, pkg := range members {
		p := describe(pkg, []nodePackage{pkg})
		if top.Lint != "" {
			p.Lint = ""
		}
		if top.Test == "" {
			projects = append(projects, p)
		}
	}
	return projects
}

// nodeManager returns the package manager that the package names, or else the one whose files it has.
func nodeManager(t *tree, pkg nodePackage) (manager Ecosystem, lockFile string) {
	managers := []struct {
		name          Ecosystem
		locks, others []string
	}{
		{PNPM, []string{"pnpm-lock.yaml"}, []string{"pnpm-workspace.yaml"}},
		{Bun, []string{"bun.lock", "bun.lockb"}, []string{"bunfig.toml"}},
		{Yarn, []string{"yarn.lock"}, []string{".yarnrc.yml"}},
		{NPM, []string{"npm-shrinkwrap.json", "package-lock.json"}, nil},
	}
	var named, locked, configured Ecosystem
	lockFiles := map[Ecosystem]string{}
	for _, m := range managers {
		lockFiles[m.name] = t.first(pkg.dir, m.locks...)
		switch {
		case strings.HasPrefix(pkg.PackageManager, string(m.name)+"@"):
			named = m.name
		case lockFiles[m.name] != "":
			locked = cmp.Or(locked, m.name)
		case t.has(pkg.dir, m.others...):
			configured = cmp.Or(configured, m.name)
		}
	}
	manager = cmp.Or(named, locked, configured, NPM)
	return manager, lockFiles[manager]
}

// nodeInstall returns the command that installs exactly what is locked, and rewrites no lock file.
func nodeInstall(t *tree, pkg nodePackage, manager Ecosystem, lockFile string) string {
	locked, unlocked := "install --frozen-lockfile", "install --no-lockfile"
	pinsNewYarn := pkg.PackageManager != "" && !strings.HasPrefix(pkg.PackageManager, "yarn@1.")
	switch {
	case manager == NPM:
		locked, unlocked = "ci", "install --no-package-lock"
	case manager == Bun:
		unlocked = "install --no-save"
	case manager == Yarn && (pinsNewYarn || t.has(pkg.dir, ".yarnrc.yml")):
		locked, unlocked = "install --immutable", "install --no-immutable"
	}
	if lockFile == "" {
		return string(manager) + " " + unlocked
	}
	return string(manager) + " " + locked
}

// nodeInputs returns the files that an install reads, or none if it runs code that may read any.
// The first package is the root.
func nodeInputs(t *tree, packages []nodePackage, manager Ecosystem, lockFile string) []string {
	dir := packages[0].dir
	inputs := under(dir, "package.json")
	if len(packages) > 1 {
		inputs = under(dir, "**/package.json")
	}
	if lockFile != "" {
		inputs = append(inputs, literal(lockFile))
	}
	// These count even while they are absent, since a change may add one.
	settings := map[Ecosystem][]string{
		PNPM: {"pnpm-workspace.yaml", ".pnpmfile.cjs"}, Yarn: {".yarnrc*", ".yarn"}, Bun: {"bunfig.toml"},
	}
	inputs = slices.Concat(inputs, under(dir, ".npmrc", "patches"), under(dir, settings[manager]...))
	for _, pkg := range packages {
		if pkg.buildsOnInstall() || t.has(pkg.dir, "binding.gyp") {
			return nil
		}
		versions := slices.AppendSeq(slices.Collect(maps.Values(pkg.Dependencies)), maps.Values(pkg.DevDependencies))
		slices.Sort(versions)
		for _, version := range versions {
			local, isLocal := strings.CutPrefix(version, "file:")
			if isLocal && isInRepository(path.Join(pkg.dir, local)) {
				inputs = append(inputs, literal(path.Join(pkg.dir, local)))
			}
		}
	}
	return inputs
}

// buildsOnInstall reports whether an install runs a script of the package that may turn its sources into something.
func (pkg nodePackage) buildsOnInstall() bool {
	harmless := []string{"husky", "lefthook", "simple-git-hooks", "patch-package", "only-allow", "is-ci"}
	for _, name := range []string{"preinstall", "install", "postinstall", "prepublish", "prepare"} {
		for _, program := range programs(pkg.Scripts[name]) {
			if !slices.Contains(harmless, program) {
				return true
			}
		}
	}
	return false
}

// command returns the command that runs a script, or "" if the script checks nothing, rewrites files or never exits.
func (pkg nodePackage) command(manager Ecosystem, name string) string {
	script := pkg.Scripts[name]
	words := strings.Fields(script)
	hasAny := func(flags ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(flags, word) })
	}
	angularWatches := strings.HasPrefix(script, "ng test") && !hasAny("--watch=false", "--no-watch")
	switch {
	case len(programs(script)) == 0, hasAny("--fix", "--write", "--watch", "--watchAll"), angularWatches:
		return ""
	case hasAny("react-scripts"):
		return "CI=true " + string(manager) + " run " + name // It watches otherwise.
	case name == "test" && manager != Bun: // "bun test" is Bun's own runner, not the script.
		return string(manager) + " test"
	}
	return string(manager) + " run " + name
}

// testCommand is like command, and builds first if the entry point of one of the packages is not in the commit.
func (pkg nodePackage) testCommand(t *tree, manager Ecosystem, packages []nodePackage) string {
	test, build := pkg.command(manager, "test"), pkg.command(manager, "build")
	buildsItself := pkg.Scripts["pretest"] != "" || strings.Contains(pkg.Scripts["test"], "build")
	if test == "" || build == "" || buildsItself {
		return test
	}
	for _, other := range packages {
		main := path.Join(other.dir, other.Main)
		if path.Ext(other.Main) != "" && !t.has(path.Dir(main), literal(path.Base(main))) {
			return build + " && " + test
		}
	}
	return test
}

// programs returns the program of each step of a script, less those that do nothing.
func programs(script string) []string {
	var names []string
	for step := range strings.FieldsFuncSeq(script, func(r rune) bool { return strings.ContainsRune("&;|", r) }) {
		words := slices.DeleteFunc(strings.Fields(step), func(word string) bool { return word == "npx" })
		if len(words) > 0 && !slices.Contains([]string{"echo", "exit", "true", "false", ":"}, words[0]) {
			names = append(names, words[0])
		}
	}
	return names
}
