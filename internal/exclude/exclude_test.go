package exclude

import (
	"slices"
	"strings"
	"testing"
)

func project(files map[string]string) Project {
	return Project{Root: "docs/specs", Commands: files["package.json"], Read: func(file string) (string, bool) {
		text, exists := files[file]
		return text, exists
	}}
}

// keepsLines reports whether after has every line of before, in order.
func keepsLines(before, after string) bool {
	rest := slices.Collect(strings.Lines(after))
	for line := range strings.Lines(ended(before)) {
		i := slices.Index(rest, line)
		if i < 0 {
			return false
		}
		rest = rest[i+1:]
	}
	return true
}

func TestChanges(t *testing.T) {
	const byHand = ""
	const flit = "build-backend = 'flit_core.buildapi'\n[tool.flit.sdist]\n"
	for _, c := range []struct{ tool, file, text, want string }{
		{"Prettier", ".prettierignore", "dist", "dist\n\n# The records of git pdca\ndocs/specs/**/brief.json\n"},
		{"Prettier", ".prettierignore", "dist\r\n", "\r\ndocs/specs/**/brief.md\r\n"},
		{"Biome 1", "biome.json", `{"$schema": "/schemas/1.9.4/schema.json"}`, byHand},
		{"dprint", "dprint.json", "{\n\t\"excludes\": [\n\t\t\"a\"\n\t]\n}\n", "[\n\t\t\"docs/specs/**/brief.json\",\n"},
		{"dprint", "dprint.json", "{\n  \"plugins\": []\n}\n", ".jsonc\"\n  ],\n  \"plugins\""},
		{"dprint", "dprint.json", "{\n  \"excludes\": [\"a\"]\n}\n", byHand},
		{"codespell", ".codespellrc", "[codespell]\nskip = a\n", "skip = a\n    ,*docs/specs/*/*.json,"},
		{"codespell", "pyproject.toml", "[tool.codespell]\nskip = 'a'\n", byHand},
		{"pre-commit", ".pre-commit-config.yaml", "repos: []\n", "exclude: |\n  (?x)^docs/specs/"},
		{"cargo package", "Cargo.toml", "[package]\nname = 'x'\n[a]\nexclude = 1\n", "]\nexclude = [\"/docs/specs/*\"]\nname"},
		{"cargo package", "Cargo.toml", "[package]\nexclude = ['a']\n", byHand},
		{"Flit", "pyproject.toml", flit + "exclude = [\n    'a',\n]\n", "[\n    \"docs/specs/*\",\n    'a',"},
		{"Hatch", "pyproject.toml", "a = 'hatchling.build'\ntool.hatch.build.targets.sdist.only = []\n", byHand},
		{"setuptools", "MANIFEST.in", "graft docs\n", "prune docs/specs/*\n"},
		{"MkDocs", "mkdocs.yml", "exclude_docs: |\n    /a.md\n", "|\n    /specs/**/brief.json\n"},
		{"MkDocs", "mkdocs.yml", "exclude_docs: /a.md\n", byHand},
		{"Sphinx", "docs/conf.py", "extensions = ['myst_parser']\n", `exclude_patterns = ["specs/**/brief.md"`},
		{"Jekyll", "docs/_config.yml", "exclude:\n- a\n", "exclude:\n- specs/*/brief.json\n"},
		{"Jekyll", "_config.yml", "source: ./docs/ # pages\n", "\n  - specs/*/brief.json\n"},
		{"editorconfig-checker's line limit", ".editorconfig", "[*]\nmax_line_length = 80\n", "}]\nmax_line_length = unset"},
		{"Docusaurus", "docusaurus.config.ts", "", byHand},
		{"VitePress", "docs/.vitepress/config.mts", "", byHand},
	} {
		t.Run(c.tool, func(t *testing.T) {
			files := map[string]string{c.file: c.text, ".ecrc": "{}"}
			isTool := func(change Change) bool { return change.Tool == c.tool }
			changes := Changes(project(files))
			i := slices.IndexFunc(changes, isTool)
			if i < 0 {
				t.Fatal("the tool was not found")
			}
			got := changes[i]
			if c.want == byHand {
				if got.Text != "" || got.ByHand == "" {
					t.Fatalf("want advice, got %+v", got)
				}
				return
			}
			if !strings.Contains(got.Text, c.want) || !keepsLines(c.text, got.Text) {
				t.Fatalf("want the old lines and %q, got:\n%s", c.want, got.Text)
			}
			if !Wrote("docs/specs", c.file, c.text, got.Text) || Wrote("docs/specs", c.file, c.text, got.Text+"x\n") {
				t.Error("Wrote does not tell our edit from another")
			}
			for _, change := range changes {
				files[change.File] = change.Text
			}
			if again := Changes(project(files)); len(again) > 0 {
				t.Errorf("a second run has more to do: %+v", again)
			}
		})
	}
}

// A generator reads its patterns from the directory of its pages, and needs none if the records are elsewhere.
func TestSitesAreToldFromTheirSource(t *testing.T) {
	const remove = " in the built book, in the Makefile or workflow that publishes it"
	for _, c := range []struct{ file, text, advice, offSite string }{
		{"_config.yml", "source: docs\nexclude: [a]\n", "add specs/** to exclude in _config.yml", ""},
		{"_config.yml", "source: docs\nexclude: [a, specs/**]\n", "", ""},
		{"_config.yml", "source: site\n", "", ""},
		{"mkdocs.yml", "exclude_docs: /a.md\n", "add specs/** to exclude_docs in mkdocs.yml", ""},
		{"mkdocs.yml", "docs_dir: site\n", "", ""},
		{".vitepress/config.ts", "srcDir: './docs',", "add specs/** to srcExclude in .vitepress/config.ts", "VitePress"},
		{"docs/.vitepress/config.ts", `srcDir: "src",`, "", ""},
		{"docs/.vitepress/config/index.ts", "", "add specs/** to srcExclude in docs/.vitepress/config/index.ts", "VitePress"},
		{"book.toml", "[book]\nsrc = 'docs'\n", "run rm -r on specs" + remove, "mdBook"},
		{"docs/book.toml", "[book]\nsrc = '.'\n", "run rm -r on specs" + remove, "mdBook"},
		{"docs/book.toml", "[book]\n", "", ""},
		{"book.toml", "[book]\nsrc = '.'\n", "run rm -r on docs/specs" + remove, ""},
	} {
		p := project(map[string]string{c.file: c.text})
		var got string
		for _, change := range Changes(p) {
			if change.File == c.file {
				got += change.ByHand + change.Text
			}
		}
		if got != c.advice || PublishedBy(p) != c.offSite {
			t.Errorf("%s with %q: got %q, and published by %q", c.file, c.text, got, PublishedBy(p))
		}
	}
}

func TestABookThatIsPrunedNeedsNothing(t *testing.T) {
	p := project(map[string]string{"book.toml": "[book]\nsrc = 'docs'\n"})
	p.Commands = "mdbook build && rm -r book/specs"
	if got := forSites(p); len(got) > 0 {
		t.Errorf("got %+v", got)
	}
}

func TestASharedDirectoryStaysInPackages(t *testing.T) {
	p := project(map[string]string{"go.mod": "module x\n", "Cargo.toml": "[package]\n"})
	p.Shared = true
	for _, c := range Changes(p) {
		if c.Text != "" && (c.File == "Cargo.toml" || c.File == "docs/specs/go.mod") {
			t.Errorf("%s would lose the project's own files", c.Tool)
		}
	}
}

func TestAttributesKeepTheProjectsLines(t *testing.T) {
	text := Attributes("*.png binary\n", true) + "*.svg -diff\n"
	if got := ProjectAttributes(Attributes(text, false)); got != "*.png binary\n*.svg -diff\n" {
		t.Errorf("the project's lines became %q", got)
	}
}

func TestPrettierIsFoundInALockFile(t *testing.T) {
	for _, c := range []struct {
		file, text string
		want       bool
	}{
		{"package-lock.json", `    "node_modules/prettier": {`, true},
		{"package-lock.json", `    "node_modules/prettier-bytes": {`, false},
		{"yarn.lock", "\nprettier@^3.0.0:\n", true},
		{"yarn.lock", "\n\"prettier@npm:^3.0.0\":\n", true},
		{"yarn.lock", "\n\"@types/prettier@^2.1.5\":\n", false},
		{"pnpm-lock.yaml", "packages:\n  prettier@3.3.3:\n", true},
		{"bun.lock", `    "prettier": ["prettier@3.3.3", ""],`, true},
	} {
		changes := Changes(project(map[string]string{c.file: c.text}))
		if got := slices.ContainsFunc(changes, func(c Change) bool { return c.Tool == "Prettier" }); got != c.want {
			t.Errorf("%s with %q: found is %v", c.file, c.text, got)
		}
	}
}
