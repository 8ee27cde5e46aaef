package detect

import (
	"path"
	"slices"

	"github.com/pelletier/go-toml/v2"
)

type cargoManifest struct {
	Workspace *struct{ Exclude []string }
}

// findCargo finds each workspace, and each crate outside one.
func findCargo(t *tree) []Project {
	var (
		projects []Project
		roots    []string
		excluded = map[string][]string{}
	)
	for _, dir := range t.dirsWith("Cargo.toml") {
		p := Project{
			Ecosystem: Cargo, Dir: dir, Manifest: t.first(dir, "Cargo.toml"), LockFile: t.first(dir, "Cargo.lock"),
			VersionFile: t.nearest(dir, "rust-toolchain.toml", "rust-toolchain"),
			Test:        "cargo test", Keep: under(dir, "target"),
		}
		var manifest cargoManifest
		_ = toml.Unmarshal([]byte(t.read(p.Manifest)), &manifest) // Cargo will say what is wrong with it.
		root := innermost(roots, dir)
		isExcluded := slices.ContainsFunc(
			excluded[root],
			func(x string) bool { return within(dir, path.Join(root, x)) },
		)
		switch {
		case manifest.Workspace != nil:
			roots, excluded[dir] = append(roots, dir), manifest.Workspace.Exclude
			p.Test += " --workspace"
		case root != "" && !isExcluded:
			continue
		}
		if p.LockFile != "" {
			p.Test += " --locked"
		}
		projects = append(projects, p)
	}
	return projects
}
