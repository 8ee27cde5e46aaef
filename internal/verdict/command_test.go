package verdict

import "testing"

func TestACommandNamesItsLoop(t *testing.T) {
	s := &Snapshot{Program: "gh pdca", Name: "fix", Flags: " --base v2"}
	for words, want := range map[string]string{
		"next":                   "gh pdca next fix --base v2",
		"graph select --on pr":   "gh pdca graph select fix --on pr --base v2",
		"clear f-1 --reason WHY": "gh pdca clear f-1 --reason WHY --loop fix --base v2",
		"gates lint":             "gh pdca gates lint --loop fix --base v2",
	} {
		if got := s.Command(words); got != want {
			t.Errorf("%s: got %s, want %s", words, got, want)
		}
	}
}

func TestATerminalShowsTheChangeAndAsksForTheReason(t *testing.T) {
	for command, want := range map[string]string{
		"git pdca signoff fix --accept --base v2 --content 0a1b": "git pdca signoff fix --base v2",
		"git pdca clear f-1 --reason WHY --loop fix":             "git pdca clear f-1 --loop fix",
		"git pdca clear f-1 --reason Meant":                      "git pdca clear f-1 --reason Meant",
		"git pdca signoff --accept":                              "git pdca signoff --accept",
	} {
		if got := AtTerminal(command); got != want {
			t.Errorf("%s: got %s, want %s", command, got, want)
		}
	}
}
