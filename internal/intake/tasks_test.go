package intake

import "testing"

func TestABoldLeadInIsATasksWholeTitle(t *testing.T) {
	for box, want := range map[string]string{
		"**T1 — Store.** New file, with":       "Store",
		"**T1 — `Store` and `Load`** in":       "`Store` and `Load`",
		"1. **Store**: it returns **nothing**": "Store",
		"**T1** — Store the users":             "Store the users",
		"1. Make it **fast** now":              "Make it **fast** now",
	} {
		if _, got := cutTaskID(box); got != want {
			t.Errorf("%s: got %q, want %q", box, got, want)
		}
	}
}
