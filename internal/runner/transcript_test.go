package runner

import (
	"strings"
	"testing"
)

func TestEventsAreLoggedAsWords(t *testing.T) {
	for events, want := range map[string]string{
		`{"type":"assistant","message":{"id":"m","content":[{"type":"text","text":"a \"b\""}]}}`: "a \"b\"\n",
		`{"message":{"content":[{"name":"Bash","input":{"command":"make"}}]}}`:                   "Bash\nmake\n",
		`{"type":"item.completed","item":{"command":"ls","aggregated_output":"x\n"}}`:            "ls\nx\n",
		`{"content":"to","delta":true}|{"content":"ken","delta":true}|{"tool_name":"glob"}`:      "token\nglob\n",
		`{"type":"message","role":"user","content":"the prompt"}`:                                "",
		`{"type":"system","tools":["name","Bash"]}`:                                              "",
		`{"text":"cut sh`: "",
		`not an event`:    "not an event\n",
	} {
		var got strings.Builder
		printer := &eventPrinter{out: &got}
		for event := range strings.SplitSeq(events, "|") {
			printer.print([]byte(event + "\n"))
		}
		if got.String() != want {
			t.Errorf("%s: got %q, want %q", events, got.String(), want)
		}
	}
}
