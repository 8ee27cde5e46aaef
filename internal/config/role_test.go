package config_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/record"
)

const variedRoles = `
[roles.builder]
runner = "claude"
model = "sonnet"
max_budget_usd = 4

[[roles.builder.variants]]
when = { difficulty = "high, very high" }
model = "opus"

[[roles.builder.variants]]
from_attempt = 3
runner = "codex"
max_turns = 7

[roles.perf]
runner = "signoff"
when = { Difficulty = "high" }

[roles.reviewer2]
runner = "gemini"
`

func briefOfDifficulty(value string) *record.Brief {
	return &record.Brief{Parts: []record.BriefPart{{Label: "Difficulty", Field: record.FieldDifficulty, Value: value}}}
}

func TestBindingVariesByFieldAndAttempt(t *testing.T) {
	c, err := config.Parse([]byte(variedRoles))
	if err != nil {
		t.Fatal(err)
	}
	for _, tt := range []struct {
		difficulty string
		attempt    int
		runner     record.Runner
		model      string
		turns      int
	}{
		{"", 1, "claude", "sonnet", 200},
		{"`High` (two parsers)", 1, "claude", "opus", 200},
		{"low, not high", 2, "claude", "sonnet", 200},
		{"highest", 2, "claude", "sonnet", 200},
		{"high", 3, "codex", "", 7},
	} {
		got := c.Binding(record.Builder, briefOfDifficulty(tt.difficulty), tt.attempt)
		if got.Runner != tt.runner || got.Model != tt.model || got.MaxTurns != tt.turns || got.MaxBudgetUSD != 4 ||
			got.TimeoutSecs != 1800 {
			t.Errorf("difficulty %q, attempt %d: got %+v", tt.difficulty, tt.attempt, got)
		}
	}
	for difficulty, extra := range map[string][]record.Role{"high": {"perf", "reviewer2"}, "low": {"reviewer2"}} {
		if got := c.Reviewers(briefOfDifficulty(difficulty), nil); !slices.Equal(got[2:], extra) {
			t.Errorf("difficulty %s is reviewed by %v", difficulty, got)
		}
	}
}

func TestDefaultBindingsSpendNothing(t *testing.T) {
	for _, role := range record.ShippedRoles {
		if b := config.Default().
			Binding(role, nil, 1); b.Runner.Unattended() || b.TimeoutSecs == 0 || b.MaxTurns == 0 ||
			b.MaxBudgetUSD == 0 {
			t.Errorf("%s is bound to %+v", role, b)
		}
	}
}

func TestBadBindingsAreRefusedByLine(t *testing.T) {
	for text, want := range map[string]string{
		"[roles.reviwer]\nrunner='claude'":                          `line 1: roles.reviwer is too like a role that ships to be one of your own; did you mean "reviewer"?`,
		"[roles.Builder]\nrunner='claude'":                          `did you mean "builder"?`,
		"[roles.builder]\nrunner='stub'":                            "line 2: roles.builder.runner cannot be \"stub\"",
		"[roles.builder]\nrunner='signoff'":                         "line 2",
		"[roles.builder]\nrunner='claud'":                           `did you mean "claude"?`,
		"[roles.builder]\nrunner='command'":                         "argv is required",
		"[roles.builder]\nargv=['x']":                               "runner is required",
		"[roles.perf]":                                              "runner is required",
		"[roles.builder]\nrunner='codex'\nmax_budget_usd=nan":       "line 3",
		"[roles.builder]\nrunner='codex'\ntimeout_secs=-1":          "line 3",
		"[roles.builder]\nrunner='codex'\nmax_turn=1":               `did you mean "max_turns"?`,
		"[roles.reviewer]\nwhen={Kind='x'}":                         "is for extra reviewers",
		"[[roles.builder.variants]]\nrunner='codex'":                "needs when or from_attempt",
		"[[roles.builder.variants]]\nfrom_attempt=2\nrunner='nope'": "line 3",
	} {
		if _, err := config.Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}
