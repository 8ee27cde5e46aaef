package intake

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// cutFrontMatter takes the YAML off the top of a document, and leaves blank
// lines in its place so that line numbers hold.
func cutFrontMatter(src string) (matter, body string) {
	first, rest, _ := strings.Cut(strings.TrimLeft(src, bom+" \n"), "\n")
	if strings.TrimSpace(first) != "---" {
		return "", src
	}
	at := 0
	for l := range strings.Lines(rest) {
		if strings.TrimRight(l, " \n") == "---" {
			body = rest[at+len(l):]
			return rest[:at], strings.Repeat("\n", strings.Count(src[:len(src)-len(body)], "\n")) + body
		}
		at += len(l)
	}
	return "", src
}

const (
	// maxDeclaration bounds the YAML that is parsed.
	maxDeclaration = 16 << 10

	reposHint = "write repos: [owner/name, owner/other]"
)

// declaredRepos reads the repositories that front matter declares, as a list or as one string.
func declaredRepos(matter string) ([]string, error) {
	declaration := reposDeclaration(matter)
	if declaration == "" {
		return nil, nil
	}
	values, ok := mappingValues(declaration)
	if !ok {
		return nil, fault.Heldf("cannot read the repositories in its front matter; %s", reposHint)
	}
	var names []string
	for _, value := range values {
		if value.Kind != yaml.ScalarNode {
			return nil, fault.Heldf("a repository in its front matter is not a name; %s", reposHint)
		}
		if value.Tag != "!!null" && value.Value != "none" {
			names = append(names, strings.Fields(strings.ReplaceAll(value.Value, ",", " "))...)
		}
	}
	for _, name := range names {
		if !record.IsRepo(name) {
			return nil, fault.Heldf("%.60q in its front matter is not a repository; %s", name, reposHint)
		}
	}
	return unique(names), nil
}

// reposDeclaration returns the lines of the keys that name repositories. Only
// these are parsed: the other keys decide nothing, so they may be broken YAML.
func reposDeclaration(matter string) string {
	var declaration strings.Builder
	inKey := false
	for l := range strings.Lines(matter) {
		key, _, hasColon := strings.Cut(l, ":")
		if hasColon && !strings.ContainsAny(l[:1], " \t-#") {
			inKey = slices.Contains([]string{"repos", "repositories", "repo", "repository"}, words(key))
		}
		if inKey {
			declaration.WriteString(l)
		}
	}
	return declaration.String()
}

// mappingValues returns the values of a YAML mapping, with a list's items in place of the list.
func mappingValues(source string) (values []*yaml.Node, ok bool) {
	if len(source) > maxDeclaration {
		return nil, false
	}
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(source), &document); err != nil {
		return nil, false
	}
	mapping := document.Content[0]
	if mapping.Kind != yaml.MappingNode {
		return nil, false
	}
	for pair := range slices.Chunk(mapping.Content, 2) {
		value := pair[1]
		if value.Kind == yaml.SequenceNode {
			values = append(values, value.Content...)
		} else {
			values = append(values, value)
		}
	}
	return values, true
}
