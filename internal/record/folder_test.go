package record

import (
	"fmt"
	"testing"
)

func TestFolderAround(t *testing.T) {
	for file, want := range map[string]string{
		"specs/001-login/plan.md":                       "Spec Kit [login 001-login]",
		"specs/20260319-143022-login/contracts/api.md":  "Spec Kit [login 20260319-143022-login]",
		"specs/002-2-factor/spec.md":                    "Spec Kit [2-factor 002-2-factor]",
		"web/.kiro/specs/login/bugfix.md":               "Kiro [login]",
		".kiro/specs/1-login/design.md":                 "Kiro [login 1-login]",
		"openspec/changes/login/specs/001-auth/spec.md": "OpenSpec [login]",
		"specs/login/spec.md":                           "",
		"specs/001-login/contracts/openapi.yaml":        "",
		"specs/001-login/CLAUDE.md":                     "",
		"myspecs/001-login/spec.md":                     "",
		"openspec/specs/auth/spec.md":                   "",
		"openspec/changes/archive/tasks.md":             "",
		"../.kiro/specs/login/design.md":                "",
		".git/specs/001-login/spec.md":                  "",
	} {
		got := ""
		if f := FolderAround(file); !f.IsOwn() {
			got = fmt.Sprint(f.Layout.Tool, " ", f.Items())
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", file, got, want)
		}
	}
}
