package verdict

import (
	"flag"
	"os"
	"regexp"
	"testing"

	"github.com/git-pdca/gh-pdca/internal/record"
)

var update = flag.Bool("update", false, "redraw the diagrams in the docs")

func TestDiagramsAreDrawnFromTheGraphs(t *testing.T) {
	const page = "../../docs/design/architecture.md"
	text, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	diagram := regexp.MustCompile("(?s)<!-- graph: (\\S+) -->\n```mermaid\n.*?```")
	drawn := diagram.ReplaceAllStringFunc(string(text), func(block string) string {
		name := diagram.FindStringSubmatch(block)[1]
		return "<!-- graph: " + name + " -->\n```mermaid\n" + GraphOf(record.GraphName(name)).Mermaid() + "```"
	})
	files, err := graphFiles.ReadDir("graphs")
	if n := len(diagram.FindAllString(drawn, -1)); err != nil || n != len(files) {
		t.Errorf("%s has %d diagrams for %d graphs (%v)", page, n, len(files), err)
	}
	if *update {
		if err := os.WriteFile(page, []byte(drawn), 0o666); err != nil {
			t.Fatal(err)
		}
	} else if drawn != string(text) {
		t.Errorf("%s is out of date; run go test ./internal/verdict -update", page)
	}
}
