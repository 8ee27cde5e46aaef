// Package detect finds the projects among a commit's files, and proposes the
// gates and the [worktree] table that suit them. It does no I/O of its own.
//
// Find gives the list of projects, with one file here for each ecosystem.
// Offers and Propose turn that list into a policy, and Advise explains a gate
// that failed for want of something in the user's checkout.
package detect

import (
	"cmp"
	"path"
	"slices"
)

// Ecosystem names the tool that installs and tests a project.
type Ecosystem string

// The ecosystems.
const (
	Go     Ecosystem = "go"
	NPM    Ecosystem = "npm"
	PNPM   Ecosystem = "pnpm"
	Yarn   Ecosystem = "yarn"
	Bun    Ecosystem = "bun"
	UV     Ecosystem = "uv"
	Poetry Ecosystem = "poetry"
	Pip    Ecosystem = "pip"
	Cargo  Ecosystem = "cargo"
	Maven  Ecosystem = "maven"
	Gradle Ecosystem = "gradle"
	Make   Ecosystem = "make"
	// Other is for a project that is recognised, and has no commands.
	Other Ecosystem = "other"
)

// Language returns the name that ecosystems with one toolchain share, such as node.
func (e Ecosystem) Language() string {
	switch e {
	case NPM, PNPM, Yarn, Bun:
		return "node"
	case UV, Poetry, Pip:
		return "python"
	case Cargo:
		return "rust"
	case Maven, Gradle:
		return "java"
	default:
		return string(e)
	}
}

// Project is a directory that one tool builds. Paths are from the repository's
// root, and commands run in Dir. Any field after Manifest may be empty.
type Project struct {
	Ecosystem Ecosystem
	// Dir is "." for the root.
	Dir string
	// Manifest is the file that the project was recognised by.
	Manifest string
	LockFile string
	// VersionFile pins the toolchain, as .nvmrc does. It may lie above Dir.
	VersionFile string

	Lint, Test string
	// Setup installs the dependencies. The root of a workspace does that for its members.
	Setup string
	// Inputs are patterns for the files that Setup reads. With none, it may read any.
	Inputs []string
	// Keep are patterns for build caches that the tool itself keeps up to date.
	Keep []string

	// enter goes before a command to run it among the installed dependencies.
	enter string
	// drives lists the directories whose projects a Makefile's targets stand in for.
	drives []string
}

// Find returns the projects in a listing, by directory. It leaves out fixtures,
// examples, vendored code, and the members that a workspace's own command tests.
func Find(listing Listing) ([]Project, error) {
	t := newTree(listing)
	projects := slices.Concat(findGo(t), findNode(t), findPython(t), findCargo(t), findJava(t), findOthers(t))
	projects = append(projects, findMake(t, projects)...)
	slices.SortStableFunc(projects, func(a, b Project) int { return cmp.Compare(sortKey(a.Dir), sortKey(b.Dir)) })
	return projects, t.err
}

// sortKey puts a directory before all that it holds.
func sortKey(dir string) string { return path.Join("/", dir) }

// Manifests names each project by the file that it was recognised by.
func Manifests(projects []Project) []string {
	var files []string
	for _, p := range projects {
		files = append(files, p.Manifest)
	}
	return files
}

// findOthers finds the projects that no gate is proposed for, so that they can be named.
func findOthers(t *tree) []Project {
	manifests := []string{
		"Gemfile", "composer.json", "*.sln", "*.slnx", "*.csproj", "*.fsproj", "CMakeLists.txt", "meson.build",
		"configure.ac", "MODULE.bazel", "mix.exs", "Package.swift", "pubspec.yaml", "deno.json", "deno.jsonc",
		"build.sbt", "build.zig", "*.cabal", "dune-project", "project.clj", "deps.edn",
	}
	var projects []Project
	for _, dir := range outermost(t.dirsWith(manifests...)) {
		projects = append(projects, Project{Ecosystem: Other, Dir: dir, Manifest: t.first(dir, manifests...)})
	}
	return projects
}
