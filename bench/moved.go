package main

// movedTarget times check on an accepted loop that main has left behind.
func movedTarget(b *bench) {
	const config = "[[gates.checks]]\nid = \"test\"\ncmd = \"true\"\n"
	r := b.repo("moved", config, func(r *repo) {
		r.asClone()
		r.accept("fix")
		r.run("git", "switch", "-q", "main")
		r.commit("src/other.txt", "unrelated\n")
		r.asClone()
		r.run("git", "switch", "-q", "fix")
	})
	r.compare("`check` after the target has moved", timing{cmd: "git-pdca check"}, revParse, readBound)
}
