package record

import "testing"

func TestIsPlaceholder(t *testing.T) {
	for text, want := range map[string]bool{
		"WHY": true, " why\r\n": true, "<Why>": true, `"WHAT"`: true, "[reason]": true, "`TEXT`": true, "...": true,
		"": false, " ": false, "why?": false, "Why not": false, "ok": false,
	} {
		if IsPlaceholder(text) != want {
			t.Errorf("IsPlaceholder(%q) is not %t", text, want)
		}
	}
}
