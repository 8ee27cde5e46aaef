//go:build rig

package action_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

func composite(inputs, outputs, script string) string {
	return fmt.Sprintf("inputs: {%s}\noutputs: {%s}\nruns:\n  using: composite\n  steps:\n"+
		"    - id: step\n      shell: bash\n      run: |\n        %s\n",
		inputs, outputs, strings.ReplaceAll(script, "\n", "\n        "))
}

// standIns writes stand-ins for the actions of others that a workflow and action.yml use, and returns act's flags for them.
func (r *rig) standIns(file string) []string {
	// A toolchain's stand-in leaves a mark, so that a project's tests fail if its step is missing.
	toolchain := func(name, dir string) string {
		return composite(name+"-version-file: {default: .}", "", fmt.Sprintf(
			"test -e '${{ inputs.%s-version-file }}'\necho TOOLCHAIN=%[1]s >>\"$GITHUB_ENV\"\necho %q >>\"$GITHUB_PATH\"",
			name,
			dir,
		))
	}
	saved := "'" + r.bin + "/saved-${{ inputs.key }}'"
	for action, text := range map[string]string{
		// This is what actions/checkout does by default, which act would replace with a copy of the directory.
		"checkout": composite("ref: {}", "", `git init -q . && git remote add origin "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
login=$(printf 'x:%s' '${{ github.token }}' | base64)
git -c "http.extraHeader=Authorization: Basic $login" fetch -q --depth=1 origin '${{ inputs.ref }}'
git checkout -q FETCH_HEAD`),
		"setup-go":     toolchain("go", r.bin+"/no-more-programs"),
		"setup-node":   toolchain("node", os.Getenv("PDCA_RIG_NODE")),
		"setup-python": toolchain("python", os.Getenv("PDCA_RIG_PYTHON")),
		"cache":        composite("path: {}", "", "test -n '${{ inputs.path }}'"),
		"cache/save":   composite("path: {}, key: {}", "", "cp '${{ inputs.path }}' "+saved),
		"cache/restore": composite("path: {}, key: {}", `cache-hit: {value: "${{ steps.step.outputs.hit }}"}`,
			"if cp "+saved+` '${{ inputs.path }}'; then echo hit=true >>"$GITHUB_OUTPUT"; fi`),
	} {
		r.write("../actions/"+action+"/action.yml", text)
	}
	var flags []string
	pinned := regexp.MustCompile(`uses: (actions/[\w-]+)[/\w]*(@[0-9a-f]{40}) `)
	for _, name := range []string{filepath.Join(r.dir, file), filepath.Join(os.Getenv("PDCA_SOURCE"), "action.yml")} {
		text, err := os.ReadFile(name)
		r.ok(err)
		for _, use := range pinned.FindAllStringSubmatch(string(text), -1) {
			flags = append(flags, "--local-repository", use[1]+use[2]+"="+r.bin+"/"+use[1])
		}
	}
	return flags
}
