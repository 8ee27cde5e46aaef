package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// documentSize is that of each of an item's four documents.
const documentSize = 6 << 10

// workItems times 100 finished work items, each with a merged PR loop.
func workItems(b *bench) {
	r := b.repo("items", oneGate, func(r *repo) {
		for i := range 100 {
			r.finishItem(itemName(i))
		}
		r.asClone()
		r.run("git", "gc", "-q")
	})
	r.pdca(0, "check", "--all", "--recompute")
	r.compare("`check --all`, 100 finished work items", timing{cmd: "git-pdca check --all"}, revParse, 100)

	// Only the documents of an unfinished item are read, so reopen them all.
	r.run("git", "switch", "-q", "-C", "reopened")
	for i := range 100 {
		id := itemName(i)
		r.write(
			"docs/specs/"+id+"/"+record.FileTasks,
			document(id, record.DocumentNamed(record.FileTasks))+"- [ ] 99. One more\n",
		)
	}
	r.run("git", "commit", "-q", "-a", "-m", "Reopen")
	r.run("git", "update-ref", "refs/remotes/origin/main", "HEAD")
	r.compare(
		"`check --all`, 100 unfinished work items, warm",
		timing{cmd: "git-pdca check --all", exit: 8},
		revParse,
		100,
	)
	r.run("git", "switch", "-q", "main")
	r.run("git", "branch", "-q", "-D", "reopened")
	r.asClone()
}

func itemName(i int) string { return fmt.Sprintf("feature-%03d", i) }

// finishItem takes a work item from its start to complete with the real commands.
func (r *repo) finishItem(id string) {
	approve := func(documents ...string) {
		for _, name := range documents {
			r.write("docs/specs/"+id+"/"+name, document(id, record.DocumentNamed(name)))
		}
		r.pdca(8, "next", id)
		r.pdca(0, "signoff", id, "--accept")
	}
	r.pdca(0, "start", id, "--item")
	r.pdca(0, "graph", "select")
	approve(record.FileRequirements)
	approve(record.FileDesign, record.FileTestingPlan)
	r.commit("docs/specs/"+id+"/"+record.FileTasks, document(id, record.DocumentNamed(record.FileTasks)))
	r.run("git", "switch", "-q", "main")
	r.run("git", "merge", "-q", id+"-spec")
	r.start(id + "/code")
	r.commit("src/"+id+".txt", "built\n")
	r.pdca(8, "next")
	r.pdca(0, "signoff", "--accept")
	r.run("git", "switch", "-q", "main")
	r.run("git", "merge", "-q", id+"-code")
	r.run("git", "branch", "-q", "-d", id+"-code", id+"-spec")
	r.commit("docs/specs/"+id+"/evidence/tests.txt", "All passed.\n")
	r.pdca(8, "next", id)
	notes := r.top + "-notes.md"
	check(os.WriteFile(notes, []byte("Every requirement is met.\n"), 0o666))
	r.pdca(0, "complete", id, "--from", notes)
	r.pdca(0, "signoff", id, "--accept")
}

// document fills a kind of document with wrapped prose and lists, as people write them.
func document(id string, kind *record.Document) string {
	var text strings.Builder
	fmt.Fprintf(&text, "---\nstatus: draft\n---\n\n# %s: %s\n", kind.Title, id)
	for i, h := range kind.Headings {
		fmt.Fprintf(&text, "\n## %d. %s\n\n", i+1, h.Title)
		for n := 1; text.Len() < documentSize*(i+1)/len(kind.Headings); n++ {
			detail := record.NewFields("bench").Add(text.String()).Digest()
			if kind.Names[0] == record.FileTasks {
				fmt.Fprintf(
					&text,
					"- [x] %d. Build part %d of %s\n  - Change `src/%.20s.go`, and the callers that\n    assume that %.40s is set.\n  - _Depends on:_ 1–%d\n",
					n,
					n,
					id,
					detail,
					detail[20:],
					max(n-1, 1),
				)
			} else {
				fmt.Fprintf(
					&text,
					"### Part %d\n\nWhen a request for %s comes in, `%.20s` checks it against\nthe cache, and only then asks %.40s for the rest.\n\n- It answers within a second.\n- It logs the cause of any refusal.\n\n",
					n,
					id,
					detail,
					detail[20:],
				)
			}
		}
	}
	return text.String()
}
