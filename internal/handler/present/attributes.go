package present

import (
	"maps"
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// The attributes that fold a file.
const (
	attrGenerated = "linguist-generated"
	attrVendored  = "linguist-vendored"
	attrDiff      = "diff"
)

// A setting is the state of one attribute.
type setting int

const (
	unspecified setting = iota
	on
	off
)

// A rule is one line of a .gitattributes file.
type rule struct {
	pattern string
	sets    map[string]setting
}

// attributes reads the .gitattributes files of a tree, each once. Git cannot be
// asked: before 2.40 it reads no tree's, and it adds those of the user's own setup.
type attributes struct {
	base tree
	// rules are by directory, each with its trailing slash.
	rules map[string][]rule
}

// of returns a file's attributes. A deeper file overrules a higher one, and a later line an earlier one.
func (a *attributes) of(file string) (map[string]setting, error) {
	set, dir := map[string]setting{}, ""
	for part := range strings.SplitAfterSeq(file, "/") {
		rules, known := a.rules[dir]
		if !known {
			text, err := a.base.read(dir + ".gitattributes")
			if err != nil {
				return nil, err
			}
			rules = parseRules(text)
			a.rules[dir] = rules
		}
		for _, r := range rules {
			if r.matches(file[len(dir):]) {
				maps.Copy(set, r.sets)
			}
		}
		dir += part
	}
	return set, nil
}

// matches takes a path from the directory of the rule's file.
func (r rule) matches(file string) bool {
	if !strings.Contains(r.pattern, "/") {
		file = path.Base(file)
	}
	return doublestar.MatchUnvalidated(strings.TrimPrefix(r.pattern, "/"), file)
}

// parseRules knows no quoted pattern, and no macro but binary. A line with one folds nothing.
func parseRules(text string) (rules []rule) {
	braces := strings.NewReplacer("{", `\{`, "}", `\}`) // To git they are plain characters.
	for line := range strings.Lines(strings.TrimPrefix(text, "\uFEFF")) {
		words := strings.Fields(line)
		if len(words) < 2 || strings.ContainsAny(words[0][:1], `#"!`) || strings.HasPrefix(words[0], "[attr]") {
			continue
		}
		r := rule{pattern: braces.Replace(words[0]), sets: map[string]setting{}}
		for _, word := range words[1:] {
			name, value, _ := strings.Cut(strings.TrimLeft(word, "-!"), "=")
			switch {
			case word == "binary":
				r.sets[attrDiff] = off
			case word[0] == '!':
				r.sets[name] = unspecified
			case word[0] == '-', value == "false":
				r.sets[name] = off
			default:
				r.sets[name] = on
			}
		}
		rules = append(rules, r)
	}
	return rules
}
