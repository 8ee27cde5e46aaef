package exclude

import (
	"strings"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// goModule makes the records directory a module of its own, since Go ignores export-ignore when it zips one.
const goModule = "// This keeps the records of git pdca out of the zip of the module above.\nmodule records\n"

// packagers are the tools that put a project's files in a package. Those that ask git archive need nothing.
func packagers() []tool {
	pyproject := []string{"pyproject.toml"}
	return []tool{
		{
			name: "npm pack", own: ".npmignore", used: has("package.json"),
			edit: func(text, _ string) (string, bool) {
				ours := []string{"/.*", "/go.mod", "/" + fileBiome}
				return withBlock(text, append(each("/*/**/", record.Names(), ""), ours...)), true
			},
		},
		{name: "Go module zips", own: "go.mod", wholeRoot: true, used: has("go.mod"), edit: wholeFile(goModule)},
		{
			name: "cargo package", configs: []string{"Cargo.toml"}, wholeRoot: true, setting: "exclude of [package]",
			used: func(_ Project, config string) bool {
				d := split(config)
				header := d.find("[package]")
				// With an include, Cargo packs only what that lists.
				return header >= 0 && d.findKey(header, "include") < 0 && !strings.Contains(config, "\npublish = false")
			},
			edit: tomlExclude("package", "/"),
		},
		{
			name: "setuptools", configs: []string{"MANIFEST.in"}, wholeRoot: true, setting: "an exclude line",
			used: always,
			edit: func(text, dir string) (string, bool) { return appended(text, "prune "+dir+"/*"), true },
		},
		{
			name: "Hatch", configs: pyproject, wholeRoot: true, setting: "exclude of [tool.hatch.build.targets.sdist]",
			used: builtBy("hatchling.build"),
			edit: func(text, dir string) (string, bool) {
				// An exclude for the sdist would hide one that is for every target.
				d := split(text)
				if d.find("[tool.hatch.build]") >= 0 && d.find("[tool.hatch.build.targets.sdist]") < 0 {
					return tomlExclude("tool.hatch.build", "/")(text, dir)
				}
				return tomlExclude("tool.hatch.build.targets.sdist", "/")(text, dir)
			},
		},
		{
			name: "Flit", configs: pyproject, wholeRoot: true, setting: "exclude of [tool.flit.sdist]",
			used: builtBy("flit_core.buildapi"), edit: tomlExclude("tool.flit.sdist", ""),
		},
	}
}

func builtBy(backend string) func(Project, string) bool {
	return func(_ Project, config string) bool { return strings.Contains(config, backend) }
}

// tomlExclude adds the records directory to the exclude of a table. anchor ties a pattern to the file's directory.
func tomlExclude(table, anchor string) func(string, string) (string, bool) {
	return func(text, dir string) (string, bool) {
		return addToTOMLList(text, table, "exclude", anchor+dir+"/*")
	}
}
