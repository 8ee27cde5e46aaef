package gates

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/proc"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/shell"
)

// terminalVariables say which window, shell, editor or login we were started
// from. They differ all day and mean nothing to a gate, which has no terminal.
// A name that ends in * stands for all that begin so.
var terminalVariables = []string{
	"_", "PWD", "OLDPWD", "SHLVL", "PS1", "PS2", "PROMPT*", "HIST*", "LS_COLORS", "LSCOLORS",
	"TERM", "TERM_*", "TERMINFO*", "TERMCAP", "TERMINAL_EMULATOR", "COLORTERM", "COLORFGBG", "COLUMNS", "LINES",
	"TTY", "GPG_TTY", "WINDOW", "WINDOWID", "STY", "TMUX*", "ZELLIJ*", "SSH_CLIENT", "SSH_CONNECTION", "SSH_TTY",
	"ITERM_*", "LC_TERMINAL*", "KITTY_*", "WEZTERM_*", "ALACRITTY_*", "GHOSTTY_*", "KONSOLE_*", "GNOME_TERMINAL_*",
	"VTE_VERSION", "TILIX_ID", "TERMINATOR_*", "WARP_*", "WT_SESSION", "WT_PROFILE_ID", "WSL_INTEROP",
	"VSCODE_*", "NVIM*", "INSIDE_EMACS", "CLAUDECODE", "CLAUDE_CODE_*",
	"SHELL_SESSION_*", "STARSHIP_*", "ATUIN_*", "P9K_*", "_P9K_*", "DIRENV_*", "FNM_MULTISHELL_PATH", "__MISE_*",
	"XDG_SESSION_*", "XDG_VTNR", "XDG_ACTIVATION_TOKEN", "DESKTOP_STARTUP_ID", "SECURITYSESSIONID", "XPC_*", "__CF*",
	"INVOCATION_ID", "JOURNAL_STREAM", "SYSTEMD_EXEC_PID",
	"EDITOR", "VISUAL", "PAGER", "LESS", "GIT_EDITOR", "GIT_PAGER", "GIT_ASKPASS",
	// Git sets these for a subcommand or a hook, and gh for an extension.
	"GIT_EXEC_PATH", "GIT_REFLOG_ACTION", "GIT_AUTHOR_DATE", "GH_EXTENSION",
}

// versionFiles, below the home directory, are where version managers note which toolchain their shims start.
var versionFiles = []string{
	".tool-versions", ".config/mise/config.toml", ".pyenv/version", ".rbenv/version", ".nodenv/version",
	".rustup/settings.toml", ".rustup/toolchains", ".volta/tools/user/platform.json",
	".config/go/env", "Library/Application Support/go/env",
}

// maxPrograms is how many programs of one directory are looked at one by one. A
// larger one is a package manager's, which renames files into place, so the
// directory's own time shows a change.
const maxPrograms = 256

// machineDigest identifies the environment that gates get, and the programs on
// its PATH. It runs none of them: a program is known by its size and its time.
func machineDigest(env []string) record.Digest {
	var variables, programs []string
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		if strings.EqualFold(name, "PATH") {
			programs = programsOn(value)
		} else if !isTerminalVariable(name) {
			variables = append(variables, entry)
		}
	}
	slices.Sort(variables)
	home, _ := os.UserHomeDir() // With no home, there are no such files.
	for _, file := range versionFiles {
		programs = append(programs, stamp(filepath.Join(home, file)))
	}
	return record.AddList(record.AddList(record.NewFields("machine"), variables), programs).Digest()
}

func isTerminalVariable(name string) bool {
	return slices.ContainsFunc(terminalVariables, func(pattern string) bool {
		prefix, isPrefix := strings.CutSuffix(pattern, "*")
		return name == pattern || isPrefix && strings.HasPrefix(name, prefix)
	})
}

// programsOn stamps the programs on a PATH, in its order. Two that lead to the same programs give the same list.
func programsOn(searchPath string) []string {
	// Git puts its own directory first when it starts us as a subcommand.
	gitDir, _ := filepath.EvalSymlinks(os.Getenv("GIT_EXEC_PATH"))
	seen := map[string]bool{gitDir: true}
	var stamps []string
	for _, entry := range filepath.SplitList(searchPath) {
		if !filepath.IsAbs(entry) {
			stamps = append(stamps, entry) // It leads into the commit.
			continue
		}
		dir, err := filepath.EvalSymlinks(entry)
		if err == nil && !seen[dir] {
			seen[dir] = true
			stamps = append(stamps, programsIn(dir)...)
		}
	}
	return stamps
}

func programsIn(dir string) []string {
	f, err := os.Open(dir)
	if err != nil {
		return []string{dir, stamp(dir)}
	}
	defer f.Close()
	names, _ := f.Readdirnames(maxPrograms + 1) // An empty directory is an error here.
	if len(names) > maxPrograms {
		return []string{dir, stamp(dir)}
	}
	slices.Sort(names)
	var stamps []string
	for _, name := range names {
		file := filepath.Join(dir, name)
		info, err := os.Stat(file)
		if err == nil && !info.IsDir() && (info.Mode()&0o111 != 0 || runtime.GOOS == "windows") {
			stamps = append(stamps, file, stampOf(info))
		}
	}
	return stamps
}

// namedPrograms stamps the programs that a command starts itself. A link to one
// can be turned elsewhere with no change to its directory.
func namedPrograms(script string) []string {
	var stamps []string
	for _, words := range shell.Commands(script) {
		if len(words) == 0 || strings.Contains(words[0], "/") && !filepath.IsAbs(words[0]) {
			continue // It is in the commit.
		}
		file, _ := proc.LookPath(words[0]) // One that is not found has an empty stamp.
		stamps = append(stamps, stamp(file))
	}
	return stamps
}

// declaredDigest identifies the setup of a workspace, and the files in dir that are copied into it.
func declaredDigest(declared config.Worktree, dir string) record.Digest {
	fields := record.NewFields("declared").Add(declared.Setup)
	for _, pattern := range declared.Copy {
		for _, file := range copiedBy(pattern, dir) {
			fields = fields.Add(file, stamp(filepath.Join(dir, file)))
		}
	}
	return fields.Digest()
}

// stamp describes a file well enough to show that it has changed. It is empty for an absent one.
func stamp(file string) string {
	info, err := os.Stat(file)
	if err != nil {
		return ""
	}
	return stampOf(info)
}

func stampOf(info os.FileInfo) string {
	return fmt.Sprintf("%d %d", info.Size(), info.ModTime().UnixNano())
}
