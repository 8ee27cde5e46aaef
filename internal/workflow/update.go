package workflow

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/git-pdca/gh-pdca/internal/render"
)

// Update returns one of our workflows, as its owner has edited it, for today's Action. It
// replaces only lines that are still as a release wrote them, so it loses no edit. kept
// names each setting of ours that the owner has changed, and that now differs from a new workflow's.
func Update(file string, existing []byte, site Site) (updated []byte, kept []string) {
	text := strings.ReplaceAll(string(existing), "\r\n", "\n")
	for _, c := range changesTo(file) {
		changed := c.apply(text)
		// A key that the owner has added too would be there twice.
		if yaml.Unmarshal([]byte(changed), &map[string]any{}) == nil {
			text = changed
		}
	}
	text = withTools(withAction(text, modes[file], site.Action), site.Projects)
	kept = differences([]byte(text), New(file, site))
	if strings.Contains(string(existing), "\r\n") {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	return []byte(text), kept
}

// modes has the Action's mode in each workflow.
var modes = map[string]string{
	render.FileGatesWorkflow: "gates", render.FileVerdictWorkflow: "verdict", render.FilePlanWorkflow: "setup",
}

// withAction points the Action's steps at another reference. A copy of the Action may have any
// name, so it is known by its mode. Another action may have such a mode too, so the first step gives the name.
func withAction(text, mode, action string) string {
	step := func(name string) *regexp.Regexp {
		return regexp.MustCompile(`(uses: *)(` + name + `)(?:@\S+)?(?: +#.*)?` +
			`(\s+with:\n(?: +[\w-]+: .*\n)*? +mode: *["']?` + mode + `\b)`)
	}
	first := step(`[^\s@]+`).FindStringSubmatch(text)
	if first == nil {
		return text
	}
	name := strings.TrimLeft(first[2], `"'`)
	return step(`["']?`+regexp.QuoteMeta(name)).ReplaceAllString(text, "${1}"+action+"${3}")
}

// change is a list of replacements that make sense only together.
type change []struct{ was, now string }

// apply returns text as it is, unless it has all that the change replaces.
func (c change) apply(text string) string {
	changed := text
	for _, r := range c {
		if !strings.Contains(changed, r.was) {
			return text
		}
		changed = strings.ReplaceAll(changed, r.was, r.now)
	}
	return changed
}

// changesTo lists what has changed in a workflow since the first release. The new lines come from its template.
func changesTo(file string) []change {
	// lines returns the template from the start of first up to next.
	lines := func(first, next string) string {
		_, rest, _ := strings.Cut(templates[file], first)
		between, _, _ := strings.Cut(rest, next)
		return first + between
	}
	pinCheckout := change{{"actions/checkout@v7\n", lines("actions/checkout@", "\n") + "\n"}}
	switch file {
	case render.FileGatesWorkflow:
		const concurrency = "\nconcurrency:\n  group: pdca-gates-${{ github.event.pull_request.number || github.ref }}\n" +
			"  cancel-in-progress: ${{ github.event.action == 'synchronize' }}\n"
		return []change{
			pinCheckout,
			{{"\nname: pdca gates\n", lines("\nname: pdca gates\n", "\non:")}},
			{{"\n  gates:\n", lines("\n  gates:\n", "    runs-on:")}},
			{{concurrency, ""}, {"\n    steps:\n", lines("\n    concurrency:\n", "      - uses:")}},
		}
	case render.FileVerdictWorkflow:
		const condition = "    if: >-\n      github.event_name == 'workflow_run' ||\n      github.event.issue"
		return []change{
			{{"\non:\n", lines("\non:", "  workflow_run:")}},
			{{"after an edit or a review.", lines("after an edit,", "\n")}},
			{{condition, lines("    # No job starts", ".pull_request &&")}},
			{{"      actions: read\n", lines("      actions: write", "      checks:")}},
			{{"      pull-requests: write\n", lines("      issues: read", "      statuses:")}},
		}
	}
	return []change{pinCheckout}
}

// settings are the parts of a workflow that the Action depends on.
type settings struct {
	RunName string `yaml:"run-name"`
	Jobs    map[string]struct {
		If          string
		Permissions yaml.Node
	}
}

// differences names the settings that a workflow has other than a new one.
func differences(workflow, fresh []byte) []string {
	var got, want settings
	_ = yaml.Unmarshal(workflow, &got) // What cannot be read differs in everything.
	_ = yaml.Unmarshal(fresh, &want)
	var names []string
	if want.RunName != "" && got.RunName != want.RunName {
		names = append(names, "run-name")
	}
	for _, id := range slices.Sorted(maps.Keys(want.Jobs)) {
		if got.Jobs[id].If != want.Jobs[id].If {
			names = append(names, "jobs."+id+".if")
		}
		granted, needed := scopes(got.Jobs[id].Permissions), scopes(want.Jobs[id].Permissions)
		for _, scope := range slices.Sorted(maps.Keys(needed)) {
			if granted[scope] != needed[scope] && granted[scope] != "write" {
				names = append(names, "jobs."+id+".permissions."+scope)
			}
		}
	}
	return names
}

func scopes(permissions yaml.Node) map[string]string {
	var levels map[string]string
	_ = permissions.Decode(&levels) // A word such as read-all names no scope.
	return levels
}
