package runner

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/proc"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/roles"
)

// exitTempFail is EX_TEMPFAIL of sysexits(3), by which a command asks to be retried.
const exitTempFail = 75

// command runs a program of the user's.
type command struct{}

func (command) prepare(c *call) error {
	// A gate gets no other PDCA_ variable, but the user may have set one for this program.
	for _, entry := range os.Environ() {
		if name, value, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "PDCA_") && name != "PDCA_ROLE" {
			c.setenv(name, value)
		}
	}
	c.instruct("Write one JSON object to the file that $PDCA_OUTPUT names. It must fit this schema, which is also in $PDCA_SCHEMA.")
	c.setenv("PDCA_SCHEMA", c.scratch("schema.json"))
	c.setenv("PDCA_OUTPUT", c.scratch("answer.json"))
	c.setenv("PDCA_USAGE", c.scratch("usage.json"))
	c.setenv("PDCA_MODEL", c.Binding.Model)
	c.setenv("PDCA_MAX_TURNS", fmt.Sprint(c.left.turns))
	c.setenv("PDCA_MAX_BUDGET_USD", c.left.dollarText())
	return writeFile(c.scratch("schema.json"), c.Role.Schema())
}

func (command) observe(*call, []byte) {}

func (command) conclude(c *call, exit proc.Exit) {
	var usage record.Call
	answer, answerErr := readOutput(c.scratch("answer.json"))
	data, err := readOutput(c.scratch("usage.json"))
	if len(data) > 0 {
		if err = json.Unmarshal(data, &usage); err != nil {
			usage, err = record.Call{}, fmt.Errorf("read $PDCA_USAGE: %w", err)
		}
	}
	c.answer, c.Turns, c.InputTokens, c.OutputTokens, c.CostUSD = answer, usage.Turns, usage.InputTokens, usage.OutputTokens, usage.CostUSD
	if err = errors.Join(answerErr, err); err != nil {
		c.Ending, c.detail = record.Crashed, err.Error()
	} else if exit.Code == exitTempFail {
		c.Ending = record.Unavailable
	}
}

// readOutput reads a file that a runner may have written, cut just past the
// size of an answer. A link or a pipe in its place is refused.
func readOutput(name string) ([]byte, error) {
	if info, err := os.Lstat(name); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("its %s is not a regular file", filepath.Base(name))
	}
	f, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, roles.MaxAnswer+1))
	return bytes.TrimSpace(data), err
}

func (a allowance) dollarText() string { return fmt.Sprintf("%.4f", max(a.dollars, 0.0001)) }

// stub answers with the role's stub output, and starts nothing.
func (c *call) stub() error {
	c.answer, c.Model = c.Role.Stub, ""
	if c.Workspace.throwaway {
		return nil
	}
	// Each assignment gets a file of its own, so no two builds are the same or conflict.
	name := "rehearsal-" + record.NewFields("stub").Add(c.prompt).Digest().Short() + ".txt"
	return os.WriteFile(filepath.Join(c.Workspace.Dir, name), []byte("A rehearsal's stub wrote this.\n"), 0o666)
}
