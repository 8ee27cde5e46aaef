package runner

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/agent"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// exitTempFail is EX_TEMPFAIL of sysexits(3), by which a command asks to be retried.
const exitTempFail = 75

// commandLaunch says how to start a program of the user's. It learns its task
// from PDCA_ variables, and answers in files.
func commandLaunch(task agent.Task) *agent.Launch {
	env := map[string]string{}
	// A gate gets no other PDCA_ variable, but the user may have set one for this program.
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		if strings.HasPrefix(name, "PDCA_") && name != "PDCA_ROLE" && name != "PDCA_LOOP" {
			env[name] = value
		}
	}
	schemaFile := task.Scratch("schema.json")
	parser := commandParser{answerFile: task.Scratch("answer.json"), usageFile: task.Scratch("usage.json")}
	parser.allowed = allowance{turns: task.Turns, dollars: task.Dollars}
	env["PDCA_SCHEMA"] = schemaFile
	env["PDCA_OUTPUT"] = parser.answerFile
	env["PDCA_USAGE"] = parser.usageFile
	env["PDCA_MODEL"] = task.Model
	env["PDCA_MAX_TURNS"] = fmt.Sprint(task.Turns)
	env["PDCA_MAX_BUDGET_USD"] = task.DollarText()
	return &agent.Launch{
		Prompt: task.PromptWith("Write one JSON object to the file that $PDCA_OUTPUT names. " +
			"It must fit this schema, which is also in $PDCA_SCHEMA."),
		Env:    env,
		Files:  map[string][]byte{schemaFile: task.Role.Schema()},
		Parser: parser,
	}
}

// commandParser reads the files that a command wrote. Its standard output means nothing.
type commandParser struct {
	answerFile, usageFile string
	allowed               allowance
}

func (commandParser) Line([]byte) record.Ending { return "" }

func (p commandParser) Result(exitCode int) agent.Result {
	answer, answerErr := readOutput(p.answerFile)
	usage, usageErr := p.readUsage()
	result := agent.Result{
		Answer:       answer,
		Turns:        usage.Turns,
		InputTokens:  usage.InputTokens,
		OutputTokens: usage.OutputTokens,
		CostUSD:      usage.CostUSD,
	}
	if err := errors.Join(answerErr, usageErr); err != nil {
		result.Ending, result.Detail = record.Crashed, err.Error()
	} else if exitCode == exitTempFail {
		result.Ending = record.Unavailable
	} else {
		result.Ending = p.allowed.exceededBy(usage)
	}
	return result
}

// readUsage reads what the command says that it spent. It need not say.
func (p commandParser) readUsage() (record.Call, error) {
	data, err := readOutput(p.usageFile)
	if err != nil {
		return record.Call{}, err
	}
	if len(data) == 0 {
		return record.Call{}, nil
	}
	var usage record.Call
	if err := json.Unmarshal(data, &usage); err != nil {
		return record.Call{}, fmt.Errorf("read $PDCA_USAGE: %w", err)
	}
	return usage, nil
}
