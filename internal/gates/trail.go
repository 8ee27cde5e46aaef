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

// trail is a directory in which a script notes the line that it has reached, and what failed in a pipeline.
// A plain script needs none, and has the zero value.
type trail string

func newTrail(script string) (trail, error) {
	if shell.IsPlain(script) {
		return "", nil
	}
	dir, err := os.MkdirTemp("", "pdca-trail-")
	if err != nil {
		return "", fmt.Errorf("create a temporary directory: %w", err)
	}
	return trail(dir), nil
}

// forShell returns the directory's path as a shell takes it.
func (t trail) forShell() string { return filepath.ToSlash(string(t)) }

func (t trail) remove() {
	_ = os.RemoveAll(string(t)) // It is in the temporary directory, and holds only numbers.
}

// stop says, as a line of output, where the script ended. It is empty if that is not known.
func (t trail) stop(script string, scrub *scrubber) string {
	if t == "" {
		return ""
	}
	// A gate may have emptied the temporary directory.
	noted, _ := os.ReadFile(filepath.Join(string(t), shell.LineFile))
	n, _ := strconv.Atoi(strings.TrimSpace(string(noted))) // It is 0 if nothing was noted.
	lines := strings.Split(script, "\n")
	if n < 1 || n > len(lines) {
		return ""
	}
	return fmt.Sprintf("%s%d: %s]\n", stopPrefix, n, asEvidence(scrub.text(strings.TrimSpace(lines[n-1]))))
}
