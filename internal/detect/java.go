package detect

import (
	"path"
	"slices"
	"strings"
)

// findJava finds Maven and Gradle builds. Where one directory has both, they build the same code, and Maven's is taken.
func findJava(t *tree) []Project {
	maven := findMaven(t)
	gradle := slices.DeleteFunc(findGradle(t), func(p Project) bool { return t.has(p.Dir, "pom.xml") })
	projects := slices.Concat(maven, gradle)
	for i, p := range projects {
		projects[i].VersionFile = t.nearest(p.Dir, ".java-version", ".sdkmanrc")
	}
	return projects
}

// findMaven finds each build that is no module of another. It keeps no target
// directory, where Maven would leave the classes and resources of deleted files.
func findMaven(t *tree) []Project {
	var (
		projects []Project
		parents  []string
	)
	for _, dir := range t.dirsWith("pom.xml") {
		if innermost(parents, dir) != "" {
			continue
		}
		manifest := t.first(dir, "pom.xml")
		if strings.Contains(t.read(manifest), "<module>") {
			parents = append(parents, dir)
		}
		test := wrapperOr(t, dir, "mvnw", "mvn") + " -B test"
		projects = append(projects, Project{Ecosystem: Maven, Dir: dir, Manifest: manifest, Test: test})
	}
	return projects
}

func findGradle(t *tree) []Project {
	manifests := []string{"settings.gradle.kts", "settings.gradle", "build.gradle.kts", "build.gradle"}
	var projects []Project
	for _, dir := range outermost(t.dirsWith(manifests...)) {
		// React Native and Flutter drive the build of their Android shell.
		if path.Base(dir) == "android" && t.has(path.Dir(dir), "package.json", "pubspec.yaml") {
			continue
		}
		projects = append(projects, Project{
			Ecosystem: Gradle,
			Dir:       dir,
			Manifest:  t.first(dir, manifests...),
			LockFile:  t.first(dir, "gradle.lockfile"),
			// No daemon outlives a gate, so none is worth starting.
			Test: wrapperOr(t, dir, "gradlew", "gradle") + " --no-daemon test",
			Keep: under(dir, ".gradle", "**/build"),
		})
	}
	return projects
}

// wrapperOr returns the command for a project's own wrapper script, or else the installed program.
func wrapperOr(t *tree, dir, wrapper, program string) string {
	switch {
	case t.executable[path.Join(dir, wrapper)]:
		return "./" + wrapper
	case t.has(dir, wrapper):
		return "bash " + wrapper // A commit from Windows often lacks the executable bit.
	}
	return program
}
