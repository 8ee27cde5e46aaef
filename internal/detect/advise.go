package detect

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/git-pdca/gh-pdca/internal/config"
)

// Failure is a gate that failed in a workspace.
type Failure struct {
	Cmd, Output string
	// Ignored lists the ignored paths of the user's checkout. A directory that is ignored whole ends in "/".
	Ignored []string
	// Variables has the names that each ignored dotenv file sets.
	Variables map[string][]string
}

// Advice says what a failed gate seems to have lacked.
type Advice struct {
	// Installed are directories of dependencies, and Files all else. The user's checkout has both.
	Installed, Files []string
	// Worktree is the whole table that would supply them.
	Worktree config.Worktree
}

// Advise returns what the failure points at among the things that the user's
// checkout has and w does not supply. It returns nil if there is nothing.
func Advise(f Failure, projects []Project, w config.Worktree) *Advice {
	var (
		advice     Advice
		install    []Project
		complaints = complaintsIn(f.Output)
	)
	for _, entry := range f.Ignored {
		file := strings.TrimSuffix(entry, "/")
		language := installedFor(path.Base(file))
		switch {
		case w.Copy.Match(file) || w.Keep.Match(file) || isScratch(file):
		case language != "":
			i := slices.IndexFunc(projects, func(p Project) bool {
				return p.Dir == path.Dir(file) && p.Ecosystem.Language() == language && p.Setup != ""
			})
			if i >= 0 && len(complaints) > 0 && !isInstalledBy(w.Setup, projects[i]) {
				advice.Installed = append(advice.Installed, file)
				install = append(install, projects[i].installedIn(path.Base(file)))
			}
		case f.pointsAt(file, complaints):
			advice.Files = append(advice.Files, file)
		}
	}
	if len(advice.Installed)+len(advice.Files) == 0 {
		return nil
	}
	advice.Worktree = withSetup(w, slices.CompactFunc(install, Project.is))
	advice.Worktree.Copy = slices.Clone(w.Copy)
	for _, file := range advice.Files {
		advice.Worktree.Copy = append(advice.Worktree.Copy, literal(file))
	}
	return &advice
}

// IsDotenv reports whether a file is named as one that sets environment variables.
func IsDotenv(file string) bool {
	name := path.Base(file)
	return strings.HasSuffix(name, ".env") || strings.HasPrefix(name, ".env.")
}

// VariablesIn returns the names that a dotenv file sets.
func VariablesIn(dotenv string) []string {
	var names []string
	for line := range strings.Lines(strings.TrimPrefix(dotenv, "\uFEFF")) {
		name, _, sets := strings.Cut(strings.TrimPrefix(strings.TrimSpace(line), "export "), "=")
		if sets && !strings.HasPrefix(name, "#") {
			names = append(names, strings.TrimSpace(name))
		}
	}
	return names
}

// installedFor returns the language whose dependencies a directory of this name holds, or "".
func installedFor(name string) string {
	switch name {
	case "node_modules", ".pnp.cjs":
		return NPM.Language()
	case ".venv", "venv":
		return Pip.Language()
	}
	return ""
}

// installedIn returns the project with pip's virtualenv where the user has theirs, since their gate may name it.
func (p Project) installedIn(dir string) Project {
	if p.Ecosystem == Pip {
		p.Setup = strings.ReplaceAll(p.Setup, ".venv", dir)
	}
	return p
}

// isInstalledBy reports whether a setup command runs the project's installer, and names its directory.
func isInstalledBy(setup string, p Project) bool {
	return strings.Contains(setup, string(p.Ecosystem)) && (p.Dir == "." || strings.Contains(setup, p.Dir))
}

// isScratch reports whether a file is one that tools make for themselves, which no gate lacks.
func isScratch(file string) bool {
	name := path.Base(file)
	return strings.Contains(name, "cache") || slices.Contains([]string{".log", ".pyc", ".egg-info"}, path.Ext(name))
}

// complaintsIn returns the lines of output that say that something is absent.
func complaintsIn(output string) []string {
	signs := []string{
		"not found", "no such file", "enoent", "cannot find", "can't find", "could not find", "couldn't find",
		"cannot open", "can't open", "couldn't read", "no module named", "cannot import", "could not resolve",
		"failed to resolve", "can't resolve", "does not exist", "missing", "undefined", "no matching files",
		"no required module", "is not in std", "failed to spawn", "no rule to make",
	}
	var lines []string
	for line := range strings.Lines(output) {
		lower := strings.ToLower(line)
		if slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(lower, sign) }) {
			lines = append(lines, line)
		}
	}
	return lines
}

// pointsAt reports whether the command or a complaint names a file, or the output names a variable that it sets.
func (f Failure) pointsAt(file string, complaints []string) bool {
	isNamed := func(variable string) bool { return hasWord(f.Output, variable) }
	if slices.ContainsFunc(f.Variables[file], isNamed) || IsDotenv(file) && hasWord(f.Cmd, file) {
		return true
	}
	name := path.Base(file)
	stem := strings.TrimSuffix(name, path.Ext(name))
	return slices.ContainsFunc(complaints, func(line string) bool {
		// The Go compiler names the file that uses a missing declaration, which lies beside the file that has it.
		user, _, _ := strings.Cut(strings.TrimPrefix(line, "vet: "), ":")
		if path.Ext(file) == ".go" && strings.Contains(line, "undefined: ") && path.Dir(user) == path.Dir(file) {
			return true
		}
		// A bare word may be plain English, so only a path, an import or a name with a dot counts.
		forms := []string{"/" + name, name + "/", "'" + name + "'"}
		if strings.Contains(name, ".") {
			forms = append(forms, name)
		}
		if stem != "" {
			forms = append(forms, "/"+stem+"'", "/"+stem+`"`, "."+stem+"'", "'"+stem+"'")
		}
		return slices.ContainsFunc(forms, func(form string) bool { return hasWord(line, form) })
	})
}

// hasWord reports whether text has word, and not as a part of a longer name.
func hasWord(text, word string) bool {
	inName := func(b byte) bool {
		return b == '_' || b == '-' || unicode.IsLetter(rune(b)) || unicode.IsDigit(rune(b))
	}
	if word == "" {
		return false
	}
	parts := strings.Split(text, word)
	for i := 1; i < len(parts); i++ {
		before, after := parts[i-1], parts[i]
		// ".env" is a name of its own, and no part of "process.env".
		startsName := inName(word[0]) || word[0] == '.' && inName(word[len(word)-1])
		joinsBefore := startsName && before != "" && inName(before[len(before)-1])
		joinsAfter := inName(word[len(word)-1]) && after != "" && inName(after[0])
		if !joinsBefore && !joinsAfter {
			return true
		}
	}
	return false
}
