package main

import (
	"fmt"
	"strings"
)

func init() {
	cases["hooks"] = func(b *bench) { hooks(b.small(), "") }
	cases["hooks-large"] = func(b *bench) { hooks(b.large(), ", large") }
}

// hooks times what each hook does on an ordinary day, on the branch of an accepted loop.
func hooks(r *repo, where string) {
	// This hook must read the index, which takes git itself longer the more files there are.
	beyond := r.median(timing{cmd: "git-pdca hooks run pre-commit"}) - r.median(timing{cmd: "git diff --cached --quiet"})
	r.ratio("The pre-commit hook"+where+", beyond one `git diff --cached`", beyond, "`"+revParse+"`", r.median(timing{cmd: revParse}), 10)
	for _, hook := range []string{"post-commit", "pre-merge-commit", "post-merge"} {
		r.compare(fmt.Sprintf("The %s hook%s", hook, where), timing{cmd: "git-pdca hooks run " + hook}, revParse, 10)
	}
	head, base := strings.TrimSpace(r.run("git", "rev-parse", "HEAD")), strings.TrimSpace(r.run("git", "rev-parse", "main"))
	for _, branch := range []string{"fix", "main"} {
		const refs = ".git/pushed-refs"
		r.write(refs, fmt.Sprintf("refs/heads/fix %s refs/heads/%s %s\n", head, branch, base))
		// Only a shell can give it its input here.
		push := timing{cmd: "sh -c 'exec git-pdca hooks run pre-push <" + refs + "'"}
		own := r.median(push) - r.median(timing{cmd: "sh -c :"})
		r.ratio(fmt.Sprintf("The pre-push hook to `%s`%s, beyond one `sh`", branch, where), own, "`"+revParse+"`", r.median(timing{cmd: revParse}), 10)
	}
}
