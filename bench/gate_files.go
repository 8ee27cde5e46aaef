package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// gateFiles has a gate hand in 100 MB of each kind of file, and measures the memory that reading it takes.
func gateFiles(b *bench) {
	padding := strings.Repeat("output ", 140)
	for _, kind := range []struct{ key, start, item, end string }{
		{
			"junit", "<testsuite>",
			`<testcase name="t%d"><system-out>` + padding + "</system-out></testcase>\n", "</testsuite>",
		},
		{
			"sarif", `{"version": "2.1.0", "runs": [{"results": [{}`,
			`,{"ruleId": "r%d", "message": {"text": "old"}, "properties": {"help": "` + padding + `"}}`, "]}]}",
		},
		{"coverage", "SF:src/fix.txt\n", "DA:%d,1\n", "end_of_record\n"},
	} {
		var text strings.Builder
		for i := 1; text.Len() < 100e6; i++ {
			fmt.Fprintf(&text, kind.item, i)
		}
		file := filepath.Join(b.dir, "large."+kind.key)
		check(os.WriteFile(file, []byte(kind.start+text.String()+kind.end), 0o666))
		config := fmt.Sprintf("[[gates.checks]]\nid = \"g\"\ncmd = 'cp \"%s\" out'\n%s = \"out\"\n", file, kind.key)
		r := b.repo("files-"+kind.key, config, func(r *repo) {
			r.asClone()
			r.start("fix")
			r.commit("src/fix.txt", "fixed\n")
		})
		b.limit("Peak memory for a `"+kind.key+"` file of 100 MB", r.peakMB("gates", "--no-cache"), 0, "MB")
		check(os.Remove(file))
	}
}
