package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

func reportPage(b *bench) {
	r := b.large()
	r.compare(
		"`report`, large, cold",
		timing{cmd: "git-pdca report", prepare: "rm -rf .git/pdca/cache", runs: 3},
		lsTree,
		0,
	)
	r.compare("`report`, large, warm", timing{cmd: "git-pdca report", runs: 3}, lsTree, 0)
	b.limit("Size of that page",
		float64(must(os.Stat(filepath.Join(r.top, ".git", "pdca", "report.html"))).Size())/1e6, 5, "MB")
	b.limit("Peak memory of `report`, large", r.peakMB("report"), 200, "MB")
}

// importInstance imports 200 bundles with two archives each, against committing their files as they are.
func importInstance(b *bench) {
	r := b.repo("import", "", func(r *repo) { r.run("git", "tag", "empty") })
	old := &repo{bench: b, top: filepath.Join(b.dir, "instance")}
	for i := range 200 {
		text := strings.Repeat(
			fmt.Sprintf("Request %d times out when the cache is cold and two callers race to fill it.\n", i),
			100,
		)
		old.write(fmt.Sprintf("results/issue_%d/brief.md", i), "- **Slug:** cache\n- **Defect:** It times out\n\n"+text)
		for _, attempt := range []string{"iteration-v1", "iteration-v2", "."} {
			for name, content := range map[string]string{
				"patch.diff": "", "build-notes.md": "", "check-review.md": "| C3 Change | FAIL | Too wide |\n",
				"SUMMARY.md": "## 6. NEEDS-HUMAN\n- [x] C5 Causal adequacy — Is it the cause?\n## 9. Check sign-off\n- Outcome: merged-wider\n## 10. Act\n",
			} {
				old.write(fmt.Sprintf("results/issue_%d/%s/%s", i, attempt, name), content+name+attempt+text)
			}
		}
		old.write(
			fmt.Sprintf("results/issue_%d/check-gates.json", i),
			`{"rows": [{"result": "pass", "rule_id": "test", "element": "C4"}]}`,
		)
	}
	const reset = "sh -c 'git reset -q --hard empty && git reflog expire --expire=now --all && git prune'"
	took := r.median(timing{cmd: "git-pdca import ../instance", prepare: reset, runs: 3})
	copied := r.median(
		timing{
			cmd:     "sh -c 'cp -r ../instance/results . && git add results && git commit -qm Copy'",
			prepare: reset,
			runs:    3,
		},
	)
	r.ratio("`import` of 200 bundles", took, "copying and committing them", copied, 0)
}
