package gates

import (
	"bytes"
	"fmt"
	"path"
	"regexp"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// oldSuite says how to put the base's tests back on the head's code.
type oldSuite struct {
	// touched are the files through which the change may have weakened a test of the base.
	touched []string
	// code is the change without its tests and their settings.
	code record.Change
	// manifests are files of code, each as the head has it but with the base's test settings.
	manifests record.Files
}

func (s *session) oldSuiteOf(gate config.Gate) (oldSuite, error) {
	suite := oldSuite{manifests: record.Files{}}
	for _, f := range s.Change {
		var (
			touched bool
			err     error
		)
		switch {
		case !watches(gate, f.Path):
			suite.code = append(suite.code, f)
		case isSettingsFile(f.Path):
			touched = true
		case isTest(gate, f.Path) && f.Old != "":
			touched = true
		case isTest(gate, f.Path):
			touched, err = s.silencesOthers(f)
		default:
			suite.code = append(suite.code, f)
			touched, err = s.restoreSettings(f, suite.manifests)
		}
		if err != nil {
			return oldSuite{}, fmt.Errorf("%s: %w", f.Path, err)
		}
		if touched {
			suite.touched = append(suite.touched, f.Path)
		}
	}
	return suite, nil
}

// silencesOthers reports whether a new test file has one of the usual means to keep other files' tests from running.
func (s *session) silencesOthers(f record.FileChange) (bool, error) {
	means := map[string]string{
		".go": `func (TestMain|init)\(`,
		".py": `def load_tests\(|os\._exit\(`,
	}[path.Ext(f.Path)]
	if (config.Globs{"**/*.{js,jsx,cjs,mjs,ts,tsx,cts,mts}"}).Match(f.Path) {
		means = `\.only\b|process\.exit\(`
	}
	if means == "" || !isRegular(f.NewMode) {
		return false, nil
	}
	source, err := s.ReadBlob(f.New)
	if err != nil {
		return false, err
	}
	return regexp.MustCompile(means).Match(source), nil
}

// restoreSettings adds a manifest to restored if the change alters the test settings in it, and reports whether it did.
func (s *session) restoreSettings(f record.FileChange, restored record.Files) (bool, error) {
	restore := restorerOf(f.Path)
	// A new package.json or Makefile is a new project, but a new Python manifest governs the tests that are there.
	if restore == nil || !isRegular(f.NewMode) || f.Old == "" && !isPythonManifest(f.Path) {
		return false, nil
	}
	head, err := s.ReadBlob(f.New)
	if err != nil {
		return false, err
	}
	var base []byte
	if f.Old != "" {
		base, err = s.ReadBlob(f.Old)
		if err != nil {
			return false, err
		}
	}
	text := restore(base, head)
	if bytes.Equal(text, head) {
		return false, nil
	}
	restored[f.Path] = text
	return true, nil
}

func isRegular(mode record.Mode) bool { return strings.HasPrefix(string(mode), "100") }
