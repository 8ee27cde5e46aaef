package action

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/sethvargo/go-githubactions"

	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/output"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/render"
)

// maxSummary keeps a step's summary, in characters, under GitHub's 1 MiB.
const maxSummary = 250_000

// log is the step's output. The runner obeys workflow commands anywhere in it,
// so all text is written while commands are stopped.
type log struct {
	mu     sync.Mutex
	out    io.Writer
	runner *githubactions.Action
	// stopped is the word that resumes commands, or empty while they are obeyed.
	stopped string
	midLine bool
}

func newLog(out io.Writer) *log {
	return &log{out: out, runner: githubactions.New(githubactions.WithWriter(out))}
}

// Write takes text that anyone may have written.
func (l *log) Write(text []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.stopped == "" {
		l.stopped = rand.Text()
		l.runner.IssueCommand(&githubactions.Command{Name: "stop-commands", Message: l.stopped})
	}
	if len(text) > 0 {
		l.midLine = text[len(text)-1] != '\n'
	}
	return l.out.Write(text)
}

func (l *log) printf(format string, args ...any) {
	fmt.Fprintln(l, render.Terminal(fmt.Sprintf(format, args...)))
}

// resume lets the runner obey commands again.
func (l *log) resume() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.midLine {
		fmt.Fprintln(l.out)
	}
	if l.stopped != "" {
		l.runner.IssueCommand(&githubactions.Command{Name: l.stopped})
	}
	l.stopped, l.midLine = "", false
}

// annotate raises a notice, a warning or an error.
func (l *log) annotate(level, message string, properties githubactions.CommandProperties) {
	l.resume()
	l.runner.IssueCommand(&githubactions.Command{
		Name:       level,
		Message:    render.Terminal(message),
		Properties: properties,
	})
}

func (l *log) progress(e load.Event) {
	switch {
	case e.Said != "", e.Attempt != nil: // They are for a live view.
	case e.Row != nil:
		l.printf("\nGate %s: %s. %s\n", e.Task, e.Row.Result, e.Row.Evidence)
	case e.Task != "":
		l.printf("Gate %s is running.", e.Task)
	default:
		l.printf("%s", e.Text)
	}
}

// findings marks each open finding that has a place, or whose evidence is a changed file.
func (l *log) findings(v *load.View) {
	changed := v.Snapshot.Change.Paths()
	for _, f := range v.Open() {
		at := cmp.Or(f.Location, record.LocationIn(f.Evidence))
		if at.Path == "" {
			where, _, _ := strings.Cut(strings.TrimSpace(f.Evidence), " ")
			at.Path, _, _ = strings.Cut(strings.Trim(where, "`,;"), ":")
			if !slices.Contains(changed, at.Path) {
				continue
			}
		}
		title := fmt.Sprintf("git pdca: %s (%s)", f.ID, f.Kind)
		place := githubactions.CommandProperties{"title": title, "file": at.Path}
		if at.Line > 0 {
			place["line"] = strconv.Itoa(at.Line)
		}
		l.annotate("warning", f.Text, place)
	}
}

// conclude writes the step's summary and sets the outputs. v may be nil.
func (l *log) conclude(summary, verdict string, v *load.View, stop error) error {
	result, loop := &output.Result{}, output.Loop{}
	if v != nil && v.Snapshot.ID != "" {
		loop = v.Result()
		result.Loops = []output.Loop{loop}
		if v.Snapshot.Graph == record.PRLoop {
			summary += "\n" + string(v.Summary())
		}
	}
	result.Conclude(stop)
	data, err := json.Marshal(result)
	if err != nil {
		return fmt.Errorf("encode the output json: %w", err)
	}
	l.runner.AddStepSummary(render.Clip(summary, maxSummary))
	// The library's delimiter is fixed, so no value may have a line break.
	l.runner.SetOutput("verdict", verdict)
	l.runner.SetOutput("loop", string(loop.ID))
	l.runner.SetOutput("state", string(loop.State))
	l.runner.SetOutput("node", string(loop.Node))
	l.runner.SetOutput("open-findings", strconv.Itoa(loop.OpenFindings))
	l.runner.SetOutput("json", string(data))
	return nil
}
