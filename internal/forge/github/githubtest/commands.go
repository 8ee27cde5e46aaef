package githubtest

import (
	"net/url"
	"strings"
)

// Command is a workflow command that the runner obeyed.
type Command struct {
	Name       string
	Properties map[string]string
	Message    string
}

// Commands reads a log as GitHub's runner does: "::name::" after leading
// space, "##[name]" anywhere, and nothing while commands are stopped.
func Commands(log string) []Command {
	var commands []Command
	stopped := ""
	for _, line := range strings.FieldsFunc(log, func(c rune) bool { return c == '\n' || c == '\r' }) {
		var head, message string
		var ok bool
		if rest, modern := strings.CutPrefix(strings.TrimSpace(line), "::"); modern {
			head, message, ok = strings.Cut(rest, "::")
		} else if _, rest, legacy := strings.Cut(line, "##["); legacy {
			head, message, ok = strings.Cut(rest, "]")
		}
		name, properties, _ := strings.Cut(head, " ")
		switch {
		case !ok || stopped != "" && name != stopped:
		case stopped != "":
			stopped = ""
		case name == "stop-commands":
			stopped = message
		default:
			c := Command{Name: name, Properties: map[string]string{}, Message: unescape(message)}
			for property := range strings.SplitSeq(properties, ",") {
				key, value, _ := strings.Cut(property, "=")
				c.Properties[key] = unescape(value)
			}
			commands = append(commands, c)
		}
	}
	return commands
}

func unescape(s string) string {
	if plain, err := url.PathUnescape(s); err == nil {
		return plain
	}
	return s
}

// annotations applies the runner's limits: ten of each level, of 4,096 characters.
func (r *run) annotations() []object {
	list, count := []object{}, map[string]int{}
	for _, c := range Commands(r.Log) {
		level := map[string]string{"notice": "notice", "warning": "warning", "error": "failure"}[c.Name]
		count[level]++
		if level != "" && count[level] <= 10 {
			message := c.Message[:min(len(c.Message), 4096)]
			list = append(list, object{"title": c.Properties["title"], "message": message})
		}
	}
	return list
}
