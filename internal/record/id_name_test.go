package record

import (
	"regexp"
	"strings"
	"testing"
)

func TestNameFor(t *testing.T) {
	seen := map[LoopID]string{}
	for branch, want := range map[string]string{
		"fix-login":                       `fix-login`,
		"feature/Foo_bar":                 `feature-Foo_bar`,
		"dependabot/npm_and_yarn/x-1.2.3": `dependabot-npm_and_yarn-x-1\.2\.3`,
		"_wip/#12":                        `wip-12`,
		"café":                            `caf-\w{6}`,
		"cafè":                            `caf-\w{6}`,
		"修复/登录":                           `branch-\w{6}`,
		"x.lock+":                         `x\.lock-\w{6}`,
		"+":                               `branch-\w{6}`,
		strings.Repeat("a", 200):          `a{60}-\w{6}`,
		strings.Repeat("a", 201):          `a{60}-\w{6}`,
	} {
		got := NameFor(branch)
		if !regexp.MustCompile("^"+want+"$").MatchString(string(got)) || !IsName(string(got)) || seen[got] != "" {
			t.Errorf("NameFor(%q) = %q, want a name of its own like %s", branch, got, want)
		}
		seen[got] = branch
	}
}

func TestUseOf(t *testing.T) {
	for id, want := range map[LoopID]int{
		"fix/change": 1, "fix/change-2": 2, "fix/change-12": 12,
		"fix/change-1": 0, "fix/change-02": 0, "fix/change-x": 0, "other/change-2": 0, "": 0,
	} {
		if got := id.UseOf("fix/change"); got != want {
			t.Errorf("%q is use %d, want %d", id, got, want)
		}
	}
}
