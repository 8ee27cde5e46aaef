package record

import "testing"

func TestShortNamesCanBeTypedBack(t *testing.T) {
	for id, short := range map[LoopID]string{
		"fix/change": "fix", "fix/change-2": "fix@2", "fix-2/change-10": "fix-2@10", "fix/change-02": "fix/change-02",
		"fix/change-1": "fix/change-1", "login/t2": "login/t2", "login/acme__web/change": "login/acme__web/change",
	} {
		typed, err := ParseTypedID(id.Short())
		if id.Short() != short || err != nil || typed.PRLoop() != id {
			t.Errorf("%s is shown as %s, want %s; typed back it is %s, %v", id, id.Short(), short, typed, err)
		}
	}
	if first, _ := ParseTypedID("fix@1"); first != "fix/change" {
		t.Errorf("fix@1 is %s", first)
	}
	for _, bad := range []string{"fix@", "fix@0", "fix@-1", "fix@x", "@2", "a/b@2", "fix@2@3"} {
		if id, err := ParseTypedID(bad); err == nil {
			t.Errorf("%s was read as %s", bad, id)
		}
	}
}

func TestAFindingIsReadWithoutItsCode(t *testing.T) {
	for text, want := range map[string]string{
		"C4 Verification FAIL: no test":          "Verification failed: no test",
		"V Fitness to purpose NEEDS-HUMAN: look": "Fitness to purpose needs a person: look",
		"C4 is an explosive":                     "C4 is an explosive",
		"Gate FAIL: x":                           "Gate FAIL: x",
	} {
		if got := (Finding{Text: text}).Words(); got != want {
			t.Errorf("%q reads %q, want %q", text, got, want)
		}
	}
}
