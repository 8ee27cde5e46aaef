package main

import (
	"fmt"
	"os"
	"path"
	"strings"
	"time"

	"golang.org/x/crypto/ssh"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// reportMerges gives each landed loop the Action's report of its merge, in origin's ledger.
func reportMerges(r *repo, n size) {
	if n.landed == 0 {
		return
	}
	key := must(ssh.ParsePrivateKey(must(os.ReadFile(r.key()))))
	squashes := strings.Fields(r.run("git", "rev-list", "--reverse", "main", "--", "src/fixes"))
	r.load(func(commit func(branch, from string, files record.Files)) {
		files := record.Files{}
		for i := range n.landed {
			id, bundle := record.LoopID(fmt.Sprintf("fix-%05d", i)).PRLoop(), record.Files{}
			for file, data := range acceptedLoop(key, i) {
				if name, ok := strings.CutPrefix(file, id.Dir("docs/specs")+"/"); ok {
					bundle[name] = data
				}
			}
			merged := record.Note{By: "dev", At: time.Unix(1_700_000_600+int64(i)*3600, 0).UTC()}
			check(bundle.Put(record.FileReport, &record.Report{
				Loop:     id,
				Event:    record.EventMerged,
				Reporter: record.ByAction,
				At:       merged.At,
				Repo:     "acme/app",
				PR:       i + 1,
				Target:   "main",
				Binding: record.ParseBundle(
					bundle,
				).Summary.Binding,
				State:    record.Complete,
				Node:     "complete",
				Accepted: true,
				Merge:    &record.Merge{Note: merged, Commit: record.ObjectID(squashes[i])},
			}))
			name := record.ReportKey{
				Number:   1,
				Reporter: record.ByAction,
				Event:    record.EventMerged,
				Content:  fmt.Sprintf("%012x", i),
			}
			for file, data := range bundle {
				files[path.Join(record.ReportsDir(id), name.String(), file)], files[path.Join(record.MergedDir(id, name), file)] = data, data
			}
			files[record.PullDir("acme/app", i+1)+"/"+id.Flat()] = nil
			if i%100 == 99 || i == n.landed-1 {
				commit(record.LedgerBranch, "", files)
				files = record.Files{}
			}
		}
	})
	r.run("git", "update-ref", "refs/remotes/origin/"+record.LedgerBranch, record.LedgerBranch)
}
