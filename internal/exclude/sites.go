package exclude

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// RootOffSite is a records directory outside docs, whose dot also keeps most site generators from entering it.
const RootOffSite = ".specs"

// generators are the site generators whose config can take a line.
func generators() []tool {
	return []tool{
		{
			name: "MkDocs", configs: []string{"mkdocs.yml", "mkdocs.yaml"}, setting: "exclude_docs", used: always,
			source: yamlDir("docs_dir", "docs"),
			edit: func(text, dir string) (string, bool) {
				names := append(record.Names(), "go.mod", fileBiome)
				return addToYAMLBlock(text, "exclude_docs: |", nil, each("/"+dir+"/**/", names, ""))
			},
		},
		{
			name: "Sphinx", configs: []string{"conf.py"}, setting: "exclude_patterns",
			used: func(_ Project, config string) bool {
				// Without one of these, Sphinx reads no Markdown.
				return strings.Contains(config, "myst") || strings.Contains(config, "recommonmark") ||
					strings.Contains(config, "m2r")
			},
			edit: func(text, dir string) (string, bool) {
				list := `["` + strings.Join(each(dir+"/**/", pages, ""), `", "`) + `"]`
				if split(text).find("exclude_patterns") < 0 {
					return appended(text, "exclude_patterns = "+list), true
				}
				return appended(text, "exclude_patterns += "+list), !strings.Contains(text, "exclude_patterns = (")
			},
		},
		{
			name: "Jekyll", configs: []string{"_config.yml"}, setting: "exclude", source: yamlDir("source", "."),
			used: func(p Project, _ string) bool { return !strings.HasPrefix(p.Root, ".") },
			edit: func(text, dir string) (string, bool) {
				// Before Jekyll 4, an exclude takes the place of these.
				usual := each("- ", []string{"Gemfile", "Gemfile.lock", "node_modules", "vendor"}, "")
				return addToYAMLBlock(text, "exclude:", usual, each("- "+dir+"/*/", record.Names(), ""))
			},
		},
	}
}

// yamlDir reads the directory that a key at the top of a config names, which is usual if the key is absent.
func yamlDir(key, usual string) func(config string) string {
	return func(config string) string {
		d, dir := split(config), ""
		if i := d.find(key + ":"); i >= 0 {
			value, _, _ := strings.Cut(strings.TrimPrefix(d[i], key+":"), "#")
			dir = strings.Trim(value, " \r\"'")
		}
		return cmp.Or(dir, usual)
	}
}

// A site is made by a generator that no added line can tell: its config is a program, or has no such setting.
type site struct {
	generator, config string
	// source is the directory of its pages.
	source string
	// setting is where a person lists what it leaves out. A generator without one copies even hidden directories.
	setting string
}

// publishes reports whether the generator would enter a records directory.
func (s site) publishes(root string) bool {
	return holds(s.source, root) && (s.setting == "" || !strings.HasPrefix(below(s.source, root), "."))
}

// advice says what a person can do to keep the records off the site, or is "" once they have.
func (s site) advice(p Project) string {
	dir := below(s.source, p.Root)
	config, _ := p.Read(s.config)
	switch {
	case s.setting != "" && !strings.Contains(config, dir+"/*"):
		return "add " + dir + "/** to " + s.setting + " in " + s.config
	case s.setting == "" && !regexp.MustCompile(`\brm .*/`+regexp.QuoteMeta(dir)).MatchString(p.Commands):
		return "run rm -r on " + dir + " in the built book, in the Makefile or workflow that publishes it"
	}
	return ""
}

// sitesOver returns the sites of that kind whose pages include the records directory.
func sitesOver(p Project) []site {
	var sites []site
	for _, dir := range above(p.Root) {
		book := path.Join(dir, "book.toml")
		text, _ := p.Read(book)
		sites = append(sites, site{"mdBook", book, path.Join(dir, mdBookDir(text)), ""})
	}
	for _, ext := range []string{"js", "ts", "mjs", "mts"} {
		for _, dir := range above(p.Root) {
			for _, name := range []string{"config.", "config/index."} {
				config := path.Join(dir, ".vitepress", name+ext)
				text, _ := p.Read(config)
				sites = append(sites, site{"VitePress", config, path.Join(dir, vitePressDir(text)), "srcExclude"})
			}
		}
		sites = append(sites, site{"Docusaurus", "docusaurus.config." + ext, "docs", "docs.exclude"})
		beside := "website/docusaurus.config." + ext
		if text, _ := p.Read(beside); strings.Contains(text, "../docs") {
			sites = append(sites, site{"Docusaurus", beside, "docs", "docs.exclude"})
		}
	}
	return slices.DeleteFunc(sites, func(s site) bool {
		_, exists := p.Read(s.config)
		return !exists || !s.publishes(p.Root)
	})
}

// mdBookDir returns the src of a book.toml, or the usual one.
func mdBookDir(config string) string {
	var parsed struct{ Book struct{ Src string } }
	if err := toml.Unmarshal([]byte(config), &parsed); err != nil {
		return "src"
	}
	return cmp.Or(parsed.Book.Src, "src")
}

// vitePressDir returns the srcDir of a config, if it is a plain string.
func vitePressDir(config string) string {
	found := regexp.MustCompile(`(?m)^[^/\n]*\bsrcDir: *["']([^"']*)["']`).FindStringSubmatch(config)
	if found == nil {
		return "."
	}
	return found[1]
}

// PublishedBy names such a generator that would publish the records, but not if they were in RootOffSite, or is "".
func PublishedBy(p Project) string {
	for _, s := range sitesOver(p) {
		if !s.publishes(RootOffSite) {
			return s.generator
		}
	}
	return ""
}

// forSites returns what a person must do for such generators.
func forSites(p Project) []Change {
	var changes []Change
	for _, s := range sitesOver(p) {
		byHand := s.advice(p)
		if byHand != "" {
			changes = append(changes, Change{Tool: s.generator, File: s.config, ByHand: byHand})
		}
	}
	return changes
}
