package main

import "fmt"

// hooks times what each hook does on an ordinary day, on the branch of an accepted loop.
func hooks(r *repo, where string, bound float64) {
	// This hook must read the index, which takes git itself longer the more files there are.
	beyond := r.median(
		timing{cmd: "git-pdca hooks run pre-commit"},
	) - r.median(
		timing{cmd: "git diff --cached --quiet"},
	)
	r.ratio(
		"The pre-commit hook"+where+", beyond one `git diff --cached`",
		beyond,
		"`"+revParse+"`",
		r.median(timing{cmd: revParse}),
		bound,
	)
	for _, hook := range []string{"pre-merge-commit", "post-merge"} {
		r.compare(fmt.Sprintf("The %s hook%s", hook, where), timing{cmd: "git-pdca hooks run " + hook}, revParse, bound)
	}
	head, base := r.run("git", "rev-parse", "HEAD"), r.run("git", "rev-parse", "main")
	// This hook never sees a commit twice, so each run gets one that adds a new file.
	r.write(
		".git/commit.sh",
		`tree=$({ git ls-tree $1; printf '100644 blob %s\tnew.txt\n' $(echo $$ | git hash-object -w --stdin); } | git mktree)
git update-ref HEAD $(git commit-tree $tree -p $1 -m Edit)`,
	)
	r.compare("The post-commit hook"+where+", after a new commit",
		timing{cmd: "git-pdca hooks run post-commit", prepare: "sh .git/commit.sh " + head}, revParse, bound)
	r.run("git", "update-ref", "HEAD", head)
	for _, branch := range []string{"fix", "main"} {
		const refs = ".git/pushed-refs"
		r.write(refs, fmt.Sprintf("refs/heads/fix %s refs/heads/%s %s\n", head, branch, base))
		// Only a shell can give it its input here.
		push := timing{cmd: "sh -c 'exec git-pdca hooks run pre-push <" + refs + "'"}
		own := r.median(push) - r.median(timing{cmd: "sh -c :"})
		r.ratio(
			fmt.Sprintf("The pre-push hook to `%s`%s, beyond one `sh`", branch, where),
			own,
			"`"+revParse+"`",
			r.median(timing{cmd: revParse}),
			bound,
		)
	}
}
