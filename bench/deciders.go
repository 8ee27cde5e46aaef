package main

// deciders times a loop whose accept has been fetched and not pulled, under a policy that reads the change's authors.
func deciders(b *bench) {
	r := b.repo("deciders", "[approval]\nself_accept = false\n", func(r *repo) {
		r.asClone()
		r.start("fix")
		r.commit("src/fix.txt", "fixed\n")
		r.run("git", "commit", "-q", "--amend", "--no-edit", "--author", "Other <other@example.com>")
		r.pdca(8, "next")
		r.run("git", "tag", "ready")
		r.pdca(0, "signoff", "--accept")
		r.run("git", "update-ref", "refs/remotes/origin/fix", "fix")
		r.run("git", "reset", "-q", "--hard", "ready")
	})
	r.compare("`status ID`, with a fetched accept", timing{cmd: "git-pdca status fix"}, revParse, readBound)
}
