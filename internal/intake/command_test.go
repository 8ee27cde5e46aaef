package intake

import (
	"fmt"
	"strings"
	"testing"

	"github.com/git-pdca/gh-pdca/internal/record"
)

var commandCases = map[string]string{
	"This is NOT approved.":                  "",
	"LGTM, accept":                           "",
	"Do not run /pdca accept SEAL":           "",
	"> /pdca accept SEAL":                    "",
	"> They said:\n/pdca accept SEAL":        "",
	"```\n/pdca accept SEAL\n```":            "",
	"    /pdca accept SEAL":                  "",
	"`/pdca accept SEAL`":                    "",
	"<!--\n/pdca accept SEAL\n-->":           "",
	"Fine <!--\n/pdca accept SEAL\n-->":      "",
	"Type `this\n/pdca accept SEAL\n` there": "",
	"- /pdca accept SEAL":                    "",
	"/pdcaaccept SEAL":                       "",

	"/pdca accept SEAL":                                    "accept SEAL [] ",
	"\uFEFF\r\n  /PDCA Accept `SEAL`.\r\n":                 "accept SEAL [] ",
	"Thanks!\r\n/pdca --accept SEAL":                       "accept SEAL [] Thanks!",
	"/pdca iterate-do":                                     "iterate-do  [] ",
	"/pdca iterate-plan SEAL too wide":                     "iterate-plan SEAL [] too wide",
	"/pdca discontinue\n\n- one\n- two":                    "discontinue  [] - one\n- two",
	"/pdca clear SEAL lint, test --reason flaky":           " SEAL [lint test] flaky",
	"/pdca clear SEAL f-1 f-2: read it\n/pdca accept SEAL": " SEAL [f-1 f-2] read it|accept SEAL [] ",
	"/pdca accept":                                         "error: it does not name the change",
	"/pdca accept abc123":                                  "error: it does not name the change",
	"/pdca clear SEAL f-1 WHY":                             "error: clear needs a finding or a gate, and a reason",
	"/pdca acept SEAL":                                     `error: "acept" is not a command`,
	"/pdca":                                                `error: "" is not a command`,
}

func TestOnlyALineThatIsACommandDecides(t *testing.T) {
	seal := string(record.SealOf("a/change", "main", record.Binding{}))
	for comment, want := range commandCases {
		var said []string
		for _, c := range Commands(strings.ReplaceAll(comment, "SEAL", seal)) {
			if c.Err != nil {
				cause, _, _ := strings.Cut(c.Err.Error(), ";")
				said = append(said, "error: "+cause)
			} else {
				said = append(said, fmt.Sprintf("%s %s %v %s", c.Token, c.Seal, c.Names, c.Reason))
			}
		}
		if got := strings.ReplaceAll(strings.Join(said, "|"), seal, "SEAL"); got != want {
			t.Errorf("%q is read as %q, want %q", comment, got, want)
		}
	}
}

func FuzzCommands(f *testing.F) {
	for comment := range commandCases {
		f.Add(strings.ReplaceAll(comment, "SEAL", strings.Repeat("a", 40)))
	}
	f.Fuzz(func(t *testing.T, comment string) {
		for _, c := range Commands(comment) {
			grants := c.Err == nil && (c.Token == "" || c.Token == record.TokenAccept)
			if grants &&
				(!record.IsSeal(string(c.Seal)) || !strings.Contains(strings.ToLower(comment), string(c.Seal))) {
				t.Errorf("%q grants %+v", comment, c)
			}
		}
	})
}
