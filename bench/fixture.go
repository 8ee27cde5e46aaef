package main

import (
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"time"

	"golang.org/x/crypto/ssh"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/intake"
	"github.com/git-pdca/gh-pdca/internal/newloop"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/render"
	"github.com/git-pdca/gh-pdca/internal/sign"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

const oneGate = "[[gates.checks]]\nid = \"test\"\ncmd = \"true\"\n"

// signerChanges is how often the list of signers changes while the loops land.
const signerChanges = 10

// size is how much a repository holds. A tenth of the branches have an open loop.
type size struct{ files, landed, branches int }

// The repositories that the cases share. Each is on the branch of the accepted loop fix.
func (b *bench) small() *repo { return b.sized("small", size{files: 50}) }
func (b *bench) medium() *repo {
	return b.sized("medium", size{files: 5_000, landed: 1_000, branches: 100})
}
func (b *bench) large() *repo {
	return b.sized("large", size{files: 50_000, landed: 10_000, branches: 1_000})
}

func (b *bench) sized(name string, n size) *repo {
	return b.repo(name, oneGate, func(r *repo) {
		key := must(ssh.ParsePrivateKey(must(os.ReadFile(b.key()))))
		r.load(func(commit func(branch, from string, files record.Files)) {
			code := record.Files{}
			for i := range n.files {
				code[fmt.Sprintf("src/%d/%d/file%d.txt", i/1000, i/25%40, i)] = fmt.Appendf(nil, "file %d\n", i)
			}
			commit("main", "main^0", code)
			signers := must(os.ReadFile(filepath.Join(r.top, record.FileSigners)))
			for i := range n.landed {
				if i%(n.landed/signerChanges) == 0 {
					signers = append(
						signers,
						sign.Signer{Name: fmt.Sprint("signer-", i), Key: key.PublicKey()}.Line()...)
					commit("main", "", record.Files{record.FileSigners: signers})
				}
				commit("main", "", acceptedLoop(key, i))
			}
		})
		r.load(func(commit func(branch, from string, files record.Files)) {
			for i := range n.branches {
				files := record.Files{"src/topic.txt": fmt.Appendf(nil, "topic %d\n", i)}
				if i%10 == 0 {
					files = acceptedLoop(key, n.landed+i)
				}
				commit(fmt.Sprintf("topic-%d", i), fmt.Sprintf("main~%d", i%10), files)
			}
		})
		reportMerges(r, n)
		r.asClone()
		r.run("git", "gc", "-q")
		r.accept("fix")
	})
}

// acceptedLoop returns the change and the records of the ith loop, by their paths.
func acceptedLoop(key ssh.Signer, i int) record.Files {
	id := record.LoopID(fmt.Sprintf("fix-%05d", i)).PRLoop()
	files, brief, err := newloop.Request{ID: id, Values: []intake.Value{
		{
			Field: record.FieldDefect,
			Text:  fmt.Sprintf("Request %d times out when the cache is cold and two callers race to fill it", i),
		},
		{Field: record.FieldSuccess, Text: "Both callers get an answer, and the cache is filled once"},
		{Field: record.FieldScope, Text: "The cache's fill path only"},
	}}.Bundle("main")
	check(err)
	code, file := fmt.Appendf(nil, "fix %d\n", i), fmt.Sprintf("src/fixes/%d/%d.txt", i/100, i)
	change := record.Change{{Path: file, NewMode: record.ModeFile, New: gitstate.BlobID(code)}}
	binding, gate := record.Binding{Change: change.Digest(), Brief: brief.Blob}, config.NewGate("test", "true")
	s := &verdict.Snapshot{
		ID:         id,
		Graph:      record.PRLoop,
		Config:     config.Default(),
		Brief:      brief,
		Target:     "main",
		Change:     change,
		Binding:    binding,
		Tree:       change.Digest(),
		Gates:      []verdict.Gate{{Gate: gate, Digest: gate.Definition()}},
		Subject:    verdict.OpenLoop,
		Signatures: []verdict.Signature{{Valid: true}},
		Bundle: &record.Bundle{
			Attempt: &record.Attempt{
				Binding: binding,
				Author:  record.Author{Runner: record.Manual, By: "dev@example.com"},
				Files:   change,
			},
			Gates: &record.Gates{Rows: []record.GateResult{
				{
					ID:         gate.ID,
					Tier:       gate.Tier,
					Gating:     true,
					Cmd:        gate.Cmd,
					Definition: gate.Definition(),
					Tree:       change.Digest(),
					Result:     record.Pass,
				},
			}},
		},
	}
	accept := verdict.Draft(record.KindSignoff, s)
	accept.Token, accept.Files = record.TokenAccept, change
	accept.Note = record.Note{By: "dev@example.com", At: time.Unix(1_700_000_000+int64(i)*3600, 0).UTC()}
	check(sign.Sign(key, accept))
	s.Bundle.Decisions = []*record.Decision{accept}
	b := s.Current()
	b.Summary = verdict.Summary(s)
	files[record.FileSummaryText] = render.Summary(b)
	for name, r := range map[string]record.Record{
		record.FileAttempt: b.Attempt, record.FileGates: b.Gates, record.FileSummary: b.Summary, record.DecisionFile(1, accept.Kind): accept,
	} {
		check(files.Put(name, r))
	}
	maps.Copy(files, rejection(i))
	all := record.Files{file: code}
	for name, data := range files {
		all[path.Join(s.Dir(), name)] = data
	}
	return all
}
