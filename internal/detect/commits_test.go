package detect

import "testing"

func TestCommitPrefix(t *testing.T) {
	conventional := []string{"feat: a", "fix(ui)!: b", "docs: c", "chore(deps): d"}
	for _, tt := range []struct {
		name, rules string
		subjects    []string
		want        string
	}{
		{"no convention", "", []string{"Add a", "fix: b", "net/http: c"}, ""},
		{"too short to tell", "", conventional[:2], ""},
		{"a history", "", append(conventional, "1.2.0"), "chore(pdca):"},
		{"commitlint", `{"extends": ["@commitlint/config-conventional"]}`, nil, "chore(pdca):"},
		{"angular", "extends: ['@commitlint/config-angular']", nil, "ci(pdca):"},
		{"listed scopes", "rules: {scope-enum: [2, always, [ui]]}", nil, "chore:"},
	} {
		if got := CommitPrefix(tt.rules, tt.subjects); got != tt.want {
			t.Errorf("%s: got %q, want %q", tt.name, got, tt.want)
		}
	}
}
