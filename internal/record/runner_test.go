package record_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/git-pdca/gh-pdca/internal/record"
)

func TestARecordMayNameAVendorOfALaterRelease(t *testing.T) {
	for _, tt := range []struct {
		runner        string
		valid, vendor bool
	}{
		{"claude", true, true},
		{"later-agent2", true, true},
		{"manual", true, false},
		{"command", true, false},
		{"stub", true, false},
		{"", false, false},
		{"signoff", false, false},
		{"Stub", false, false},
		{"a b", false, false},
		{"a<b>c", false, false},
		{strings.Repeat("a", 33), false, false},
	} {
		data := fmt.Sprintf(`{"bundle-format": 1, "change": %q, "runner": %q}`, record.Change{}.Digest(), tt.runner)
		var attempt record.Attempt
		err := record.Decode([]byte(data), &attempt)
		if (err == nil) != tt.valid || attempt.Runner.IsVendor() != tt.vendor {
			t.Errorf("%q: got %v, and IsVendor is %t", tt.runner, err, attempt.Runner.IsVendor())
		}
	}
}
