package gates

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/shell"
)

const stopPrefix = "[stopped at line "

// trail is a file in which a script of several lines notes the one that it has reached.
// A script of one line needs none, and has the zero value.
type trail string

func newTrail(script string) (trail, error) {
	if !shell.HasSeveralLines(script) {
		return "", nil
	}
	f, err := os.CreateTemp("", "pdca-line-")
	if err != nil {
		return "", fmt.Errorf("create a temporary file: %w", err)
	}
	return trail(f.Name()), f.Close()
}

// forShell returns the file's path as a shell takes it.
func (t trail) forShell() string { return filepath.ToSlash(string(t)) }

func (t trail) remove() {
	_ = os.Remove(string(t)) // It is in the temporary directory, and holds a number.
}

// stop says, as a line of output, where the script ended. It is empty if that is not known.
func (t trail) stop(script string, scrub *scrubber) string {
	noted, _ := os.ReadFile(string(t))                     // A gate may have emptied the temporary directory.
	n, _ := strconv.Atoi(strings.TrimSpace(string(noted))) // It is 0 if nothing was noted.
	lines := strings.Split(script, "\n")
	if n < 1 || n > len(lines) {
		return ""
	}
	return fmt.Sprintf("%s%d: %s]\n", stopPrefix, n, asEvidence(scrub.text(strings.TrimSpace(lines[n-1]))))
}
