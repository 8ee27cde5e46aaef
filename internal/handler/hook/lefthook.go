package hook

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/atomicfile"
)

const (
	// lefthookLocal is the file that lefthook merges into the project's config, for one clone.
	lefthookLocal  = "lefthook-local.yml"
	lefthookHeader = "# Written by `git pdca hooks install`. `git pdca hooks uninstall` removes it.\n"
	lefthookEnd    = "# End of git pdca's hooks.\n"
	lefthookIgnore = "# git pdca's hooks\n/" + lefthookLocal + "\n"
)

func isLefthook(script string) bool { return strings.Contains(script, "call_lefthook") }

// canUseLefthook reports whether the clone has no local config of lefthook's yet, in any of its spellings.
func (s *Site) canUseLefthook() bool {
	for _, dir := range []string{s.repo.Top, s.repo.Path(".config")} {
		entries, _ := os.ReadDir(dir) // One that is absent holds none.
		for _, entry := range entries {
			if strings.HasPrefix(strings.TrimPrefix(entry.Name(), "."), "lefthook-local.") {
				return false
			}
		}
	}
	return true
}

// addToLefthook writes a local config that runs hooks, and has git ignore it.
func (s *Site) addToLefthook(hooks []Hook, self string) error {
	if len(hooks) == 0 {
		return nil
	}
	text := lefthookHeader
	for _, h := range hooks {
		text += fmt.Sprintf(
			"%s:\n  commands:\n    pdca:\n      run: %s\n",
			h,
			strconv.Quote(h.command(self, s.program)),
		)
		if h == PrePush {
			text += "      use_stdin: true\n"
		}
	}
	ignored := hookText(s.excludeFile())
	if ignored != "" && !strings.HasSuffix(ignored, "\n") {
		ignored += "\n"
	}
	return errors.Join(
		atomicfile.Write(s.excludeFile(), []byte(ignored+lefthookIgnore), 0o666),
		atomicfile.Write(s.repo.Path(lefthookLocal), []byte(text+lefthookEnd), 0o666),
	)
}

// removeFromLefthook undoes addToLefthook. What the user has added around our lines stays, and stays ignored.
func (s *Site) removeFromLefthook() error {
	file := s.repo.Path(lefthookLocal)
	before, rest, _ := strings.Cut(hookText(file), lefthookHeader)
	_, after, found := strings.Cut(rest, lefthookEnd)
	if !found {
		return nil
	}
	if before+after != "" {
		return atomicfile.Write(file, []byte(before+after), 0o666)
	}
	ignored := strings.Replace(hookText(s.excludeFile()), lefthookIgnore, "", 1)
	return errors.Join(os.Remove(file), atomicfile.Write(s.excludeFile(), []byte(ignored), 0o666))
}

func (s *Site) excludeFile() string { return filepath.Join(s.repo.CommonDir, "info", "exclude") }
