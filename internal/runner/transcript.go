package runner

import (
	"bytes"
	"encoding/json"
	"io"
	"slices"
	"strings"
)

// transcript logs the two streams of a call. Each has its own writer, so that their lines never mix.
type transcript struct {
	stdout, stderr io.Writer
	logs           []io.Closer
	// events is nil unless the standard output is a vendor's stream of JSON events.
	events *lineWriter
}

func (c *call) openTranscript() *transcript {
	if c.Log == nil {
		return &transcript{stdout: io.Discard, stderr: io.Discard}
	}
	stdout, stderr := c.Log(), c.Log()
	t := &transcript{stdout: stdout, stderr: stderr, logs: []io.Closer{stdout, stderr}}
	if c.vendor != nil {
		t.events = &lineWriter{each: (&eventPrinter{out: stdout}).print}
		t.stdout = t.events
	}
	return t
}

func (t *transcript) close() {
	if t.events != nil {
		t.events.flush()
	}
	for _, log := range t.logs {
		_ = log.Close() // A log never fails a call.
	}
}

// spokenKeys are those under which vendors' events have words, tools, commands and their output.
var spokenKeys = []string{
	"text", "content", "message", "name", "tool_name", "command", "file_path", "path", "pattern",
	"output", "aggregated_output",
}

// eventPrinter writes what a person would want to read of a vendor's events.
type eventPrinter struct {
	out io.Writer
	// open says that the last event was a piece of a message, which the next may continue.
	open bool
}

func (p *eventPrinter) print(line []byte) {
	var event struct {
		Delta   bool   `json:"delta"`
		Content string `json:"content"`
		Role    string `json:"role"`
	}
	_ = json.Unmarshal(line, &event) // Other events give these keys other types.
	var text string
	switch {
	case event.Delta:
		text = event.Content
	case event.Role == "user": // It is our own prompt.
	case json.Valid(line):
		text = spokenIn(line)
	case !bytes.HasPrefix(line, []byte("{")): // An event that was cut short may hide a secret behind its escapes.
		text = string(line)
	}
	if p.open && !event.Delta {
		text = "\n" + text
	}
	p.open = event.Delta
	_, _ = io.WriteString(p.out, text)
}

// spokenIn returns the strings that a JSON document has under spokenKeys, in order, as one text.
func spokenIn(document []byte) string {
	var words []string
	decoder := json.NewDecoder(bytes.NewReader(document))
	for key := ""; ; {
		token, err := decoder.Token()
		if err != nil {
			break
		}
		text, _ := token.(string)
		if bytes.HasPrefix(bytes.TrimLeft(document[decoder.InputOffset():], " \t"), []byte(":")) {
			key = text
			continue
		}
		if strings.TrimSpace(text) != "" && slices.Contains(spokenKeys, key) {
			words = append(words, strings.TrimRight(text, "\n"))
		}
		key = ""
	}
	if len(words) == 0 {
		return ""
	}
	return strings.Join(words, "\n") + "\n"
}
