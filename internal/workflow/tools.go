package workflow

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/detect"
)

// Each action is pinned to the commit of a release, with the comment that Dependabot keeps up to date.
const (
	cacheAction = "actions/cache@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5"
	setupGo     = "actions/setup-go@b7ad1dad31e06c5925ef5d2fc7ad053ef454303e # v7.0.0"
	setupJava   = "actions/setup-java@b6effb05e454b25005698d916606bdc6ffcbf961 # v5.7.0"
	setupNode   = "actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7.0.0"
	setupPython = "actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0"
	setupBun    = "oven-sh/setup-bun@0c5077e51419868618aeaa5fe8019c62421857d6 # v2.2.0"
	setupUV     = "astral-sh/setup-uv@20cfd1bf945f4377ade1205e4dbc17946fc9a30d # v10.0.1"
)

// withTools adds the projects' steps to a workflow that has none between the checkout and the Action.
func withTools(text string, projects []detect.Project) string {
	gap := regexp.MustCompile(`(?m)persist-credentials: false\n` +
		`( +# Install what the gates .*\n) +- uses: .*\n +with:\n +mode: (gates|setup)$`)
	at := gap.FindStringSubmatchIndex(text)
	if at == nil {
		return text
	}
	var steps strings.Builder
	for line := range strings.Lines(toolSteps(projects)) {
		steps.WriteString("      " + line)
	}
	comment := at[2]
	return text[:comment] + steps.String() + text[comment:]
}

// toolSteps installs toolchains only. The dependencies are for `[worktree] setup`, which the Action runs.
// Rust needs no step: a hosted runner has rustup, which obeys the project's own pin.
func toolSteps(projects []detect.Project) string {
	of := func(ecosystems ...detect.Ecosystem) []detect.Project {
		return slices.DeleteFunc(slices.Clone(projects), func(p detect.Project) bool {
			return !slices.Contains(ecosystems, p.Ecosystem)
		})
	}
	var steps []string
	if modules := of(detect.Go); len(modules) > 0 {
		if len(modules) > 1 {
			modules = nil // One Go must build them all, and the newest does.
		}
		version := versionInput("go", modules, "stable", "go.mod")
		steps = append(steps, uses(setupGo, version, `cache-dependency-path: "**/go.mod"`))
	}
	if packages := of(detect.NPM, detect.PNPM, detect.Yarn, detect.Bun); len(packages) > 0 {
		version := versionInput("node", packages, "lts/*", ".nvmrc", ".node-version")
		steps = append(steps, uses(setupNode, version, "package-manager-cache: false"))
	}
	if len(of(detect.PNPM, detect.Yarn)) > 0 {
		steps = append(steps, "- run: npm install --global --force corepack && corepack enable\n")
	}
	if packages := of(detect.Bun); len(packages) > 0 {
		steps = append(steps, uses(setupBun, versionInput("bun", packages, "latest", ".bun-version")))
	}
	if packages := of(detect.Pip, detect.Poetry); len(packages) > 0 {
		steps = append(steps, uses(setupPython, versionInput("python", packages, "3.x", ".python-version")))
	}
	if len(of(detect.Poetry)) > 0 {
		steps = append(steps, "- run: python -m pip install poetry\n")
	}
	if len(of(detect.UV)) > 0 {
		steps = append(steps, uses(setupUV, "enable-cache: true")) // It fetches the Python that a project asks for.
	}
	if builds := of(detect.Maven, detect.Gradle); len(builds) > 0 {
		version := versionInput("java", builds, "21", ".java-version", ".sdkmanrc")
		steps = append(steps, uses(setupJava, version, "distribution: temurin"))
	}
	return strings.Join(steps, "") + cacheStep(projects)
}

func uses(action string, inputs ...string) string {
	return "- uses: " + action + "\n  with:\n    " + strings.Join(inputs, "\n    ") + "\n"
}

// versionInput names the first of the projects' version files that the tool's action reads, or else a version.
func versionInput(tool string, projects []detect.Project, otherwise string, readable ...string) string {
	for _, p := range projects {
		// GitHub would take "${{" in a path for an expression.
		if slices.Contains(readable, path.Base(p.VersionFile)) && !strings.Contains(p.VersionFile, "${{") {
			return fmt.Sprintf("%s-version-file: %q", tool, p.VersionFile)
		}
	}
	return fmt.Sprintf("%s-version: %q", tool, otherwise)
}

// downloads says where on Linux each tool keeps what it fetched, and which files decide what that is.
// The actions for Go and uv keep caches of their own.
var downloads = map[detect.Ecosystem]struct{ dirs, files []string }{
	detect.NPM:    {[]string{"~/.npm"}, []string{"package.json", "package-lock.json"}},
	detect.PNPM:   {[]string{"~/.local/share/pnpm/store"}, []string{"pnpm-lock.yaml"}},
	detect.Yarn:   {[]string{"~/.cache/yarn", "~/.yarn/berry/cache"}, []string{"yarn.lock"}},
	detect.Bun:    {[]string{"~/.bun/install/cache"}, []string{"bun.lock*"}},
	detect.Pip:    {[]string{"~/.cache/pip"}, []string{"pyproject.toml", "setup.py", "*requirements*.txt"}},
	detect.Poetry: {[]string{"~/.cache/pypoetry"}, []string{"poetry.lock"}},
	detect.Cargo:  {[]string{"~/.cargo/registry", "~/.cargo/git"}, []string{"Cargo.toml", "Cargo.lock"}},
	detect.Maven:  {[]string{"~/.m2/repository"}, []string{"pom.xml"}},
	detect.Gradle: {[]string{"~/.gradle/caches", "~/.gradle/wrapper"}, []string{"*.gradle*", "libs.versions.toml"}},
}

// cacheStep keeps the downloads of all the projects, or is "" if they have none.
func cacheStep(projects []detect.Project) string {
	var dirs, patterns []string
	for _, p := range projects {
		for _, dir := range downloads[p.Ecosystem].dirs {
			dirs = append(dirs, "  "+dir)
		}
		for _, file := range downloads[p.Ecosystem].files {
			patterns = append(patterns, "'**/"+file+"'")
		}
	}
	if len(dirs) == 0 {
		return ""
	}
	slices.Sort(dirs)
	slices.Sort(patterns)
	const prefix = "pdca-downloads-${{ runner.os }}-"
	key := prefix + "${{ hashFiles(" + strings.Join(slices.Compact(patterns), ", ") + ") }}"
	inputs := slices.Concat([]string{"key: " + key, "restore-keys: " + prefix, "path: |"}, slices.Compact(dirs))
	return uses(cacheAction, inputs...)
}
