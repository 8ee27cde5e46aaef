package config

import (
	"strings"
	"testing"
)

func TestAnApprovalThatNobodyCouldMeetOrThatAsksNothingIsRefused(t *testing.T) {
	const rule = "[[approval.rules]]\npaths = ['a']\n"
	for text, want := range map[string]string{
		"[approval]\ncount = 0":                 "approval.count must be from 1",
		"[[approval.rules]]\ncount = 2":         "matches nothing",
		"[approval.logins]\nlead = 'acme/team'": "not one person's login",
		rule + "count = 0":                      "approval.rules.count must be from 1",
		rule + "from = []":                      "fewer people",
		rule + "from = ['@acme/team']":          "nor one person's @login",
		"[approval.logins]\nlead = 'x'\n" + rule + "count = 2\nfrom = ['lead', '@X']": "fewer people",
	} {
		_, err := Parse([]byte(text))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}
