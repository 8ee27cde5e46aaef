package exclude

import (
	"slices"
	"strings"
	"sync"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// The files of ours that a formatter would otherwise have an opinion on.
const (
	fileBiome        = "biome.json"
	fileMarkdownlint = ".markdownlint-cli2.jsonc"
)

// tools lists every tool but git. The audit of a past `init` asks Wrote, so a tool's edit must stay as it is.
var tools = sync.OnceValue(func() []tool { return slices.Concat(checkers(), packagers(), generators()) })

// checkers are the formatters, linters and search tools.
func checkers() []tool {
	return []tool{
		{name: "ripgrep and typos", own: ".ignore", used: always, edit: ownIgnoreFile},
		{
			name: "Prettier", configs: []string{".prettierignore"}, creates: true,
			edit: ignoreFile, setting: "the list",
			used: usesPrettier,
		},
		{name: "Biome", own: fileBiome, used: usesBiome2, edit: wholeFile(biomeConfig)},
		{
			name: "Biome 1", configs: []string{"biome.json", "biome.jsonc"}, edit: byHand, setting: "files.ignore",
			used: func(p Project, config string) bool { return !usesBiome2(p, config) },
		},
		{
			name: "dprint", configs: []string{"dprint.json", "dprint.jsonc", ".dprint.json", ".dprint.jsonc"},
			used: always, edit: dprint, setting: "excludes",
		},
		{
			name: "markdownlint-cli2", own: fileMarkdownlint, edit: wholeFile(markdownlintConfig),
			used: runs("markdownlint-cli2", fileMarkdownlint, ".markdownlint-cli2.yaml"),
		},
		{
			name: "markdownlint", configs: []string{".markdownlintignore"}, creates: true, setting: "the list",
			used: func(p Project, _ string) bool {
				return strings.Count(p.Commands, "markdownlint") > strings.Count(p.Commands, "markdownlint-cli2")
			},
			edit: func(text, dir string) (string, bool) { return appended(text, each(dir+"/**/", pages, "")...), true },
		},
		{name: "editorconfig-checker", own: ".editorconfig", edit: editorConfig, used: usesEditorConfigChecker},
		{
			name: "editorconfig-checker's line limit", configs: []string{".editorconfig"}, forPolicy: true,
			edit: unlimitedLines, setting: policySection + " with max_line_length = unset",
			used: func(p Project, config string) bool {
				return usesEditorConfigChecker(p, config) && strings.Contains(config, "max_line_length") &&
					!strings.Contains(config, policySection)
			},
		},
		{
			name: "codespell", configs: []string{".codespellrc"}, creates: true, edit: codespell, setting: "skip",
			used: func(p Project, config string) bool {
				// Its files overrule each other key by key, so a new one must not hide a skip elsewhere.
				return runs("codespell", ".codespellrc")(p, config) &&
					!skipsIn(p, "pyproject.toml", "[tool.codespell]") &&
					!skipsIn(p, "setup.cfg", "[codespell]")
			},
		},
		{
			name: "codespell", configs: []string{"setup.cfg"}, edit: codespell, setting: "skip",
			used: func(p Project, _ string) bool { return skipsIn(p, "setup.cfg", "[codespell]") },
		},
		{
			name: "codespell", configs: []string{"pyproject.toml"}, edit: byHand, setting: "skip of [tool.codespell]",
			used: func(p Project, _ string) bool { return skipsIn(p, "pyproject.toml", "[tool.codespell]") },
		},
		{
			name: "pre-commit", configs: []string{".pre-commit-config.yaml"}, used: always, edit: preCommit,
			setting: "exclude, as a regular expression,",
		},
	}
}

// pages are the records that are Markdown.
var pages = []string{record.FileBriefText, record.FileSummaryText}

func always(Project, string) bool { return true }

// has is for a tool that a project uses if it has one of some files.
func has(files ...string) func(Project, string) bool {
	return func(p Project, _ string) bool { return p.nearest(files...) != "" }
}

// runs is has, for a tool that also works with no file of its own.
func runs(program string, files ...string) func(Project, string) bool {
	return func(p Project, _ string) bool {
		return strings.Contains(p.Commands, program) || p.nearest(files...) != ""
	}
}

func byHand(string, string) (string, bool) { return "", false }

// wholeFile is for a file of ours that has no room for lines of the project's. One that exists is left as it is.
func wholeFile(ours string) func(string, string) (string, bool) {
	return func(text, _ string) (string, bool) {
		if text != "" {
			return text, true
		}
		return ours, true
	}
}

func ownIgnoreFile(text, _ string) (string, bool) {
	return withBlock(text, each("/*/**/", record.Names(), "")), true
}

// ignoreFile adds to a file in the form of .gitignore.
func ignoreFile(text, dir string) (string, bool) {
	return appended(text, formattable(dir)...), true
}

// formattable returns globs for the records, and for our own files that a formatter would read.
func formattable(dir string) []string {
	return append(each(dir+"/**/", record.Names(), ""), dir+"/"+fileBiome, dir+"/"+fileMarkdownlint)
}

// dprint adds to excludes, in the layout that dprint itself gives its config.
func dprint(text, dir string) (string, bool) {
	d := split(text)
	list := slices.IndexFunc(d, func(line string) bool { return strings.Contains(line, `"excludes"`) })
	switch opening := slices.Index(d, "{"); {
	case list >= 0 && list+1 < len(d) && strings.HasSuffix(d[list], "["):
		hasItems := !strings.HasPrefix(strings.TrimSpace(d[list+1]), "]")
		return d.after(list, each(d.indentAfter(list)+`"`, formattable(dir), `",`)...), hasItems
	case list < 0 && opening >= 0 && strings.Contains(text, `":`):
		indent := d.indentAfter(opening)
		items := strings.Join(each(indent+indent+`"`, formattable(dir), `"`), ",\n")
		return d.after(opening, indent+`"excludes": [`, items, indent+"],"), true
	}
	return "", false
}

// The configs of ours. Biome takes a directory that has one as a project of its own.
const (
	biomeConfig        = "{\n  \"root\": false,\n  \"files\": { \"includes\": [\"!**\"] }\n}\n"
	markdownlintConfig = "{\n  \"ignores\": [\"*/**/brief.md\", \"*/**/SUMMARY.md\"]\n}\n"
)

// usesBiome2 reports whether the project has a Biome that reads a config in each directory.
func usesBiome2(p Project, _ string) bool {
	file := p.nearest("biome.json", "biome.jsonc")
	config, _ := p.Read(file)
	isFirst := strings.Contains(config, "/schemas/1.") ||
		slices.ContainsFunc([]string{"1.", "^1.", "~1."}, func(version string) bool {
			return strings.Contains(p.Commands, `"@biomejs/biome": "`+version)
		})
	return !isFirst && (file != "" || strings.Contains(p.Commands, "biome "))
}

func usesEditorConfigChecker(p Project, config string) bool {
	return runs("editorconfig-checker", ".editorconfig-checker.json", ".ecrc")(p, config)
}

// policySection is a section of .editorconfig for the files of init that have long lines, such as a signer's key.
const policySection = "[{" + record.FileConfig + "," + record.FileSigners + ",.github/workflows/pdca*.yml}]"

func unlimitedLines(text, _ string) (string, bool) {
	return appended(text, policySection, "max_line_length = unset"), true
}

func editorConfig(text, _ string) (string, bool) {
	names := slices.Concat(each("**/", record.Names(), ""), []string{".*", "go.mod", fileBiome})
	properties := []string{
		"charset", "end_of_line", "indent_size", "indent_style", "insert_final_newline", "max_line_length",
		"trim_trailing_whitespace",
	}
	section := []string{"[{" + strings.Join(names, ",") + "}]"}
	return withBlock(text, append(section, each("", properties, " = unset")...)), true
}

// skipsIn reports whether a file has a skip in a section for codespell.
func skipsIn(p Project, file, section string) bool {
	text, _ := p.Read(file)
	d := split(text)
	header := d.find(section)
	return header >= 0 && d.findKey(header, "skip") >= 0
}

// codespell matches a path as it was given, with or without "./", and its "*" also matches "/".
func codespell(text, dir string) (string, bool) {
	d, globs := split(text), strings.Join(each("*"+dir+"/*/", append([]string{"*.json"}, pages...), ""), ",")
	header := d.find("[codespell]")
	switch skip := d.findKey(header, "skip"); {
	case header < 0:
		return appended(text, "[codespell]", "skip = "+globs), true
	case skip < 0:
		return d.after(header, "skip = "+globs), true
	default:
		return d.after(skip, "    ,"+globs+","), true
	}
}

// preCommit keeps the records from every hook. An exclude of the project's own cannot take a line, which matters
// only to the hooks that fail on records and are not told through a file of their own.
func preCommit(text, dir string) (string, bool) {
	d := split(text)
	if d.find("repos:") < 0 || d.find("exclude:") >= 0 {
		mayFail := strings.Contains(text, "pretty-format-json") || strings.Contains(text, "id: typos")
		return text, !mayFail || strings.Contains(text, dir)
	}
	names := strings.NewReplacer(".", `\.`, "*", "[^/]*").Replace(strings.Join(record.Names(), "\n  |"))
	pattern := "  (?x)^" + strings.ReplaceAll(dir, ".", `\.`) + "/.+/(\n  " + names + "\n  )$"
	return appended(text, "exclude: |", pattern), true
}
