package detect

import (
	"regexp"
	"strings"
)

// CommitlintFiles are where commitlint looks for its rules. It also reads a key of package.json.
func CommitlintFiles() []string {
	files := []string{".commitlintrc", ".commitlintrc.json", ".commitlintrc.yaml", ".commitlintrc.yml"}
	for _, extension := range []string{"js", "cjs", "mjs", "ts", "cts", "mts"} {
		files = append(files, ".commitlintrc."+extension, "commitlint.config."+extension)
	}
	return files
}

// CommitPrefix proposes commits.prefix, or returns "". rules is the text of
// commitlint's config, if there is one, and subjects are those of recent commits.
func CommitPrefix(rules string, subjects []string) string {
	if rules == "" && !areConventional(subjects) {
		return ""
	}
	kind := "chore"
	if strings.Contains(rules, "config-angular") {
		kind = "ci" // Angular's convention has no chore.
	}
	if strings.Contains(rules, "scope-enum") || strings.Contains(rules, "-scopes") {
		return kind + ":" // The project lists its scopes, and ours is not among them.
	}
	return kind + "(pdca):"
}

// areConventional reports whether four in five subjects, and at least three, follow Conventional Commits.
func areConventional(subjects []string) bool {
	form := regexp.MustCompile(`^(feat|fix|chore|docs|style|refactor|perf|test|build|ci|revert)(\(.+\))?!?: \S`)
	following := 0
	for _, subject := range subjects {
		if form.MatchString(subject) {
			following++
		}
	}
	return following >= 3 && following*5 >= len(subjects)*4
}
