package gates

import (
	"encoding/json"
	"errors"
	"maps"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/config"
)

// isSettingsFile reports whether a file is there only to say which tests run, and how.
func isSettingsFile(file string) bool {
	return config.Globs{
		"**/{conftest.py,pytest.ini,.pytest.ini,pytest.toml,.pytest.toml}",
		"**/{.mocharc,.mocharc.*,.taprc,karma.conf.*}", "**/{jest,vitest,ava,playwright}.{config,setup,workspace}.*",
		"**/{.rspec,phpunit.xml,phpunit.xml.dist,nextest.toml,*.runsettings}",
	}.Match(file)
}

func isPythonManifest(file string) bool {
	return slices.Contains([]string{"pyproject.toml", "setup.cfg", "tox.ini"}, path.Base(file))
}

func holdsTestSettings(file string) bool { return isSettingsFile(file) || restorerOf(file) != nil }

// restorer returns the head's manifest with the base's test settings, or head itself if those are the same.
// The rest stays, since the head's code needs its own dependencies.
type restorer func(base, head []byte) []byte

// restorerOf returns nil for a file that is not known to mix test settings with others.
func restorerOf(file string) restorer {
	if isPythonManifest(file) {
		return restoreSections(`^\[(tool[.:])?pytest\b`)
	}
	switch path.Base(file) {
	case "package.json":
		return restorePackageJSON
	case "Cargo.toml":
		return restoreWhole(`^(autotests|test|doctest|harness|required-features|default-members)\s*=`)
	case "Makefile", "makefile", "GNUmakefile":
		return restoreWhole(`(?i)test|check|jest|mocha`)
	case "pom.xml":
		return restoreWhole(
			`<(skip|skipTests|exclude|include|excludedGroups|groups|test|testFailureIgnore)>|maven\.test`,
		)
	case "build.gradle", "build.gradle.kts":
		return restoreWhole(`(ex|in)clude(Tags|TestsMatching)|exclude\W+\*|ignoreFailures|onlyIf|\benabled\s*=`)
	default:
		return nil
	}
}

// restoreWhole is for a file that cannot be taken apart. It gives the base's if the lines that match differ.
func restoreWhole(pattern string) restorer {
	return func(base, head []byte) []byte {
		isSetting := regexp.MustCompile(pattern).MatchString
		settings := func(text []byte) []string {
			return slices.DeleteFunc(meaningfulLines(string(text)), func(line string) bool { return !isSetting(line) })
		}
		if slices.Equal(settings(base), settings(head)) {
			return head
		}
		return base
	}
}

// restoreSections is for TOML and INI. It swaps the sections whose headers match.
func restoreSections(pattern string) restorer {
	return func(base, head []byte) []byte {
		isHeader := regexp.MustCompile(`^\[+[\w"'.: -]+\]+\s*(#.*)?$`).MatchString
		isWanted := regexp.MustCompile(pattern).MatchString
		split := func(text []byte) (settings, rest string) {
			var wanted, others strings.Builder
			to := &others
			for line := range strings.Lines(string(text)) {
				if header := strings.TrimSpace(line); isHeader(header) {
					to = &others
					if isWanted(header) {
						to = &wanted
					}
				}
				to.WriteString(line)
			}
			return wanted.String(), others.String()
		}
		old, _ := split(base)
		current, rest := split(head)
		if slices.Equal(meaningfulLines(old), meaningfulLines(current)) {
			return head
		}
		return []byte(rest + "\n" + old)
	}
}

// meaningfulLines returns the lines that are neither blank nor comments, without their indentation.
func meaningfulLines(text string) []string {
	var lines []string
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if line != "" && !strings.HasPrefix(line, "#") {
			lines = append(lines, line)
		}
	}
	return lines
}

// restorePackageJSON puts back the runners' keys, and the base's scripts that are named for tests.
func restorePackageJSON(base, head []byte) []byte {
	var old, current, restored map[string]any
	if errors.Join(json.Unmarshal(base, &old), json.Unmarshal(head, &current)) != nil {
		return head // The test gate fails on it, or did.
	}
	restored = maps.Clone(current)
	for _, key := range []string{"jest", "mocha", "ava", "tap"} {
		delete(restored, key)
		if value, ok := old[key]; ok && restored != nil {
			restored[key] = value
		}
	}
	oldScripts, _ := old["scripts"].(map[string]any)
	if scripts, ok := current["scripts"].(map[string]any); ok {
		scripts = maps.Clone(scripts)
		for name, script := range oldScripts {
			if strings.Contains(name, "test") {
				scripts[name] = script
			}
		}
		restored["scripts"] = scripts
	}
	if reflect.DeepEqual(restored, current) {
		return head
	}
	text, _ := json.MarshalIndent(restored, "", "  ") // What was decoded can be encoded.
	return text
}
