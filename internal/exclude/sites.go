package exclude

import (
	"cmp"
	"path"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// RootOffSite is a records directory that no site generator enters, since its name starts with a dot.
const RootOffSite = ".specs"

// generators are the site generators whose config can take a line.
func generators() []tool {
	return []tool{
		{
			name: "MkDocs", configs: []string{"mkdocs.yml", "mkdocs.yaml"}, setting: "exclude_docs", used: always,
			edit: func(text, dir string) (string, bool) {
				inSite, ok := strings.CutPrefix(dir, mkDocsDir(text)+"/")
				if !ok || strings.Contains(text, inSite+"/*") {
					return text, true
				}
				names := append(record.Names(), "go.mod", fileBiome)
				return addToYAMLBlock(text, "exclude_docs: |", nil, each("/"+inSite+"/**/", names, ""))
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
			name: "Jekyll", configs: []string{"_config.yml"}, setting: "exclude",
			used: func(p Project, _ string) bool { return !strings.HasPrefix(p.Root, ".") },
			edit: func(text, dir string) (string, bool) {
				// Before Jekyll 4, an exclude takes the place of these.
				usual := each("- ", []string{"Gemfile", "Gemfile.lock", "node_modules", "vendor"}, "")
				return addToYAMLBlock(text, "exclude:", usual, each("- "+dir+"/*/", record.Names(), ""))
			},
		},
	}
}

func mkDocsDir(config string) string {
	d, dir := split(config), ""
	if i := d.find("docs_dir:"); i >= 0 {
		value, _, _ := strings.Cut(strings.TrimPrefix(d[i], "docs_dir:"), "#")
		dir = strings.Trim(value, ` "'`)
	}
	return path.Clean(cmp.Or(dir, "docs"))
}

// A site is made by a generator whose config is a program, which no added line can safely change.
type site struct {
	generator, config string
	// source is the directory of its pages, and setting where a person lists what it leaves out.
	source, setting string
}

// siteOver returns the site of that kind whose pages include the records directory, if there is one.
func siteOver(p Project) (site, bool) {
	var sites []site
	for _, ext := range []string{"js", "ts", "mjs", "mts"} {
		for _, dir := range above(p.Root) {
			sites = append(sites, site{"VitePress", path.Join(dir, ".vitepress/config."+ext), dir, "srcExclude"})
		}
		sites = append(sites, site{"Docusaurus", "docusaurus.config." + ext, "docs", "docs.exclude"})
		beside := "website/docusaurus.config." + ext
		if text, _ := p.Read(beside); strings.Contains(text, "../docs") {
			sites = append(sites, site{"Docusaurus", beside, "docs", "docs.exclude"})
		}
	}
	for _, s := range sites {
		_, exists := p.Read(s.config)
		inside := s.source == "." || strings.HasPrefix(p.Root, s.source+"/")
		if exists && inside && !strings.HasPrefix(below(s.source, p.Root), ".") {
			return s, true
		}
	}
	return site{}, false
}

// PublishedBy names the generator that would publish the records and that only a person can tell not to, or is "".
func PublishedBy(p Project) string {
	s, _ := siteOver(p)
	return s.generator
}

// forSites returns what a person must do for such a generator.
func forSites(p Project) []Change {
	s, found := siteOver(p)
	config, _ := p.Read(s.config)
	if !found || strings.Contains(config, below(s.source, p.Root)+"/*") {
		return nil
	}
	byHand := "add " + below(s.source, p.Root) + "/** to " + s.setting + " in " + s.config
	return []Change{{Tool: s.generator, File: s.config, ByHand: byHand}}
}
