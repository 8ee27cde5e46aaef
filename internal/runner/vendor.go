package runner

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/git-pdca/gh-pdca/internal/agent"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// vendorRetries is how often a vendor repeats one request within a call. That
// keeps the work done so far, but their own defaults wait for minutes.
var vendorRetries = 2

// Unenforced says which budgets cannot be held for a runner, or is empty.
func Unenforced(runner record.Runner) string {
	if runner == record.Command {
		return "a command must keep to the turns and dollars itself"
	}
	if vendor, ok := agent.Find(runner); ok && !vendor.ReportsCost {
		return fmt.Sprintf("%s reports no cost, so the dollars are not enforced", runner)
	}
	return ""
}

// InstallHint says how to get a vendor's program, and is empty for other runners.
func InstallHint(runner record.Runner) string {
	vendor, ok := agent.Find(runner)
	if !ok {
		return ""
	}
	return "npm install -g " + vendor.Package
}

// thisHost is the machine that we run on, as package agent sees it.
type thisHost struct{}

func (thisHost) OS() string                           { return runtime.GOOS }
func (thisHost) Now() time.Time                       { return time.Now() }
func (thisHost) Getenv(name string) string            { return os.Getenv(name) }
func (thisHost) Home(name ...string) string           { return home(name...) }
func (thisHost) ReadFile(name string) ([]byte, error) { return os.ReadFile(name) }

func (thisHost) ReadLines(dir string, each func(line []byte)) {
	lines := &lineWriter{each: each}
	// By its contract, ReadLines only stops at an error.
	_ = filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if !entry.Type().IsRegular() {
			return nil
		}
		f, err := os.Open(name)
		if err != nil {
			return err
		}
		_, err = io.Copy(lines, f)
		return errors.Join(err, f.Close())
	})
}

// home names a path in the user's home directory, or is empty when there is none.
func home(name ...string) string {
	dir, err := os.UserHomeDir()
	if err != nil {
		return ""
	}
	return filepath.Join(dir, filepath.Join(name...))
}
