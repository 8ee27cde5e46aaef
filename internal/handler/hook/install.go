package hook

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/atomicfile"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/phrase"
)

// Route says how git comes to call one of our hooks.
type Route string

// The routes.
const (
	// ByConfig is a hook.<name>.command of our own in git config.
	ByConfig Route = "config"
	// ByFile is a file of our own in the hooks directory.
	ByFile Route = "file"
	// ByOtherTool is a line that the user added to another tool's hook.
	ByOtherTool Route = "other-tool"
	// Unrouted is a hook that git does not call.
	Unrouted Route = "none"
)

// State is how one hook is installed.
type State struct {
	Hook  Hook  `json:"hook"`
	Route Route `json:"route"`
	// File holds the call or, with Add, is where the user must add it.
	File string `json:"file,omitempty"`
	Add  string `json:"add,omitempty"`
}

const (
	// configHooksSince is the first git that runs hooks from its config.
	configHooksSince = "2.54"

	hookHeader = "#!/bin/sh\n# Written by `git pdca hooks install`. `git pdca hooks uninstall` removes it.\n"
	hookStart  = "git_pdca() { "
	// maxHookFile tells a script or a config file from a compiled hook.
	maxHookFile = 1 << 20

	// Probe names a variable that makes a hook print its value and do nothing else.
	Probe = "PDCA_HOOK_PROBE"
)

// Site is the hooks of one repository: ours, and those that we must leave alone.
type Site struct {
	repo    *gitstate.Repo
	program string
	// active is the directory that git runs hooks from, and own the one that is
	// this clone's alone. We write to no other: it may be tracked, or shared.
	active, own string
	configured  []string
	hasConfig   bool
}

// Open looks at a repository's hooks.
func Open(ctx context.Context, repo *gitstate.Repo, program string) (*Site, error) {
	s := &Site{repo: repo, program: program, own: filepath.Join(repo.CommonDir, "hooks")}
	version, err := repo.Version(ctx)
	if err != nil {
		return nil, err
	}
	s.hasConfig = gitstate.AtLeast(version, configHooksSince)
	if s.active, err = repo.HooksDir(ctx); err != nil {
		return nil, err
	}
	s.configured, err = repo.ConfigHooks()
	return s, err
}

// Install adds each hook where that displaces nothing, and says what the user
// must add for the rest. self is our own executable.
func (s *Site) Install(ctx context.Context, self string) ([]State, error) {
	if _, err := s.Uninstall(ctx); err != nil {
		return nil, err
	}
	if err := s.relayIfNeeded(ctx, self); err != nil {
		return nil, fmt.Errorf("install the hooks beside those in %s: %w", s.active, err)
	}
	var byLefthook []Hook
	states := make([]State, len(All))
	for i, h := range All {
		state, slot := s.state(h), filepath.Join(s.active, string(h))
		if strings.Contains(hookText(slot), "pre-commit.com") {
			slot += ".legacy" // The pre-commit framework runs this first, with git's input.
		}
		_, statErr := os.Lstat(slot)
		free := errors.Is(statErr, fs.ErrNotExist) && s.active == s.own
		var err error
		switch {
		case state.Route != Unrouted:
		case s.hasConfig:
			state.Route, err = ByConfig, s.repo.AddConfigHook(
				ctx,
				h.configName(),
				string(h),
				h.command(self, s.program),
			)
		case free:
			state.Route, state.File = ByFile, slot
			err = atomicfile.Write(slot, []byte(hookHeader+h.command(self, s.program)+" \"$@\"\n"), 0o777)
		case isLefthook(hookText(slot)) && s.canUseLefthook():
			state.Route, state.File = ByFile, s.repo.Path(lefthookLocal)
			byLefthook = append(byLefthook, h)
		default:
			state.File, state.Add = s.advise(h)
		}
		if err != nil {
			return nil, fmt.Errorf("install the %s hook: %w", h, err)
		}
		states[i] = state
	}
	return states, s.addToLefthook(byLefthook, self)
}

// relayIfNeeded installs a relay where core.hooksPath names a directory whose hooks do not call all of ours.
func (s *Site) relayIfNeeded(ctx context.Context, self string) error {
	called := map[Hook]bool{}
	for _, state := range s.states() {
		if state.Route == ByOtherTool {
			called[state.Hook] = true
		}
	}
	// Naming the null device is how people turn all hooks off.
	if s.hasConfig || s.active == s.own || s.active == os.DevNull || len(called) == len(All) {
		return nil
	}
	err := relay{s.repo}.install(ctx, s.active, func(h Hook) string {
		if called[h] {
			return ": pdca " + h.call() + " is called by the next hook"
		}
		return h.command(self, s.program)
	})
	if err != nil {
		return err
	}
	s.active, err = s.repo.HooksDir(ctx)
	return err
}

// Uninstall removes what Install wrote, also where another tool has since
// renamed it. It returns the calls that the user added by hand.
func (s *Site) Uninstall(ctx context.Context) (left []State, err error) {
	if err := errors.Join(relay{s.repo}.uninstall(ctx), s.removeFromLefthook()); err != nil {
		return nil, err
	}
	if s.active, err = s.repo.HooksDir(ctx); err != nil {
		return nil, err
	}
	for _, h := range All {
		if slices.Contains(s.configured, h.configName()) {
			err = errors.Join(err, s.repo.RemoveConfigHook(ctx, h.configName()))
		}
		// pre-commit and lefthook rename a hook that is in their way.
		for _, suffix := range []string{"", ".legacy", ".old"} {
			if file := filepath.Join(s.own, string(h)+suffix); isOurHook(file) {
				err = errors.Join(err, os.Remove(file))
				// The directory goes with its last file, since Install may have made it.
				if rest, readErr := os.ReadDir(s.own); readErr == nil && len(rest) == 0 && s.active == s.own {
					err = errors.Join(err, os.Remove(s.own))
				}
			}
		}
	}
	s.configured = nil
	return slices.DeleteFunc(s.states(), func(state State) bool { return state.Route == Unrouted }), err
}

func (s *Site) states() []State {
	states := make([]State, len(All))
	for i, h := range All {
		states[i] = s.state(h)
	}
	return states
}

func (s *Site) state(h Hook) State {
	slot := filepath.Join(s.active, string(h))
	switch {
	case slices.Contains(s.configured, h.configName()):
		return State{Hook: h, Route: ByConfig}
	case isOurHook(slot), s.active == relay{s.repo}.dir() && strings.Contains(hookText(slot), hookStart):
		return State{Hook: h, Route: ByFile, File: slot}
	}
	callers := []string{slot}
	if hookText(slot) != "" {
		file, _ := s.advise(h)
		callers = append(callers, file, slot+".legacy")
		if isLefthook(hookText(slot)) {
			callers = append(callers, s.repo.Path(lefthookLocal))
		}
	}
	for _, file := range callers {
		for line := range strings.Lines(hookText(file)) {
			if strings.Contains(line, "pdca "+h.call()) && !strings.HasPrefix(strings.TrimSpace(line), "#") {
				return State{Hook: h, Route: ByOtherTool, File: file}
			}
		}
	}
	return State{Hook: h, Route: Unrouted}
}

// advise returns the file of the tool that owns a hook, and what to add to it.
func (s *Site) advise(h Hook) (file, add string) {
	slot, call := filepath.Join(s.active, string(h)), s.program+" "+h.call()
	switch script := hookText(slot); {
	case isLefthook(script):
		file = s.repo.Path("lefthook.yml")
		for _, name := range []string{".lefthook.yml", "lefthook.yaml", ".lefthook.yaml"} {
			if hookText(s.repo.Path(name)) != "" {
				file = s.repo.Path(name)
			}
		}
		if h == PrePush {
			call += ", use_stdin: true"
		}
		return file, fmt.Sprintf("%s:\n  commands:\n    pdca: {run: %s}", h, call)
	case strings.Contains(script, "pre-commit.com"):
		if h == PrePush {
			// It keeps git's list of refs to itself, and sets variables.
			call = `sh -c 'echo - $PRE_COMMIT_TO_REF $PRE_COMMIT_REMOTE_BRANCH $PRE_COMMIT_FROM_REF | ` + call + `'`
		}
		const entry = "- repo: local\n  hooks:\n  - id: pdca-%s\n    name: git pdca\n    entry: %s\n" +
			"    language: system\n    stages: [%[1]s]\n    pass_filenames: false\n" +
			"    always_run: true\n    verbose: true"
		return s.repo.Path(".pre-commit-config.yaml"), fmt.Sprintf(entry, h, call)
	case filepath.Base(s.active) == "_" && hookText(filepath.Join(s.active, "h")) != "":
		// husky runs the file of the same name one directory up.
		slot = filepath.Join(filepath.Dir(s.active), string(h))
	}
	if h == PrePush {
		// The rest of the hook, such as git-lfs, needs the list of refs too.
		return slot, `refs=$(cat); echo "$refs" | ` + call + " || exit; exec <<EOF\n$refs\nEOF"
	}
	return slot, call + " || exit"
}

func (h Hook) configName() string { return "pdca-" + string(h) }

func (h Hook) call() string { return "hooks run " + string(h) }

// command finds git-pdca on PATH, or else where it was when the hook was
// installed: an editor may have another PATH, and a gh extension is on none.
func (h Hook) command(self, program string) string {
	fallback := "exec " + phrase.ShellWord(filepath.ToSlash(self))
	if program != load.Program {
		fallback = "GH_EXTENSION=1 " + fallback
	}
	const script = hookStart + `command -v git-pdca >/dev/null && exec git-pdca %[1]s "$@"; ` +
		`[ -x %[2]s ] && %[3]s %[1]s "$@"; ` +
		`echo "git-pdca is not installed, so its %[4]s hook checked nothing" >&2; }; git_pdca`
	return fmt.Sprintf(script, h.call(), phrase.ShellWord(filepath.ToSlash(self)), fallback, h)
}

// isOurHook reports whether a file holds what we wrote, and nothing that someone added.
func isOurHook(file string) bool {
	body, ok := strings.CutPrefix(hookText(file), hookHeader)
	return ok && strings.HasPrefix(body, hookStart) && strings.Count(body, "\n") == 1 &&
		strings.HasSuffix(body, "}; git_pdca \"$@\"\n")
}

// hookText is empty for a file that is absent or cannot be read, which is then never taken for ours.
func hookText(file string) string {
	data, _ := load.ReadLimited(file, maxHookFile)
	return string(data)
}
