//go:build browser

package main

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/crypto/ssh"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/intake"
	"github.com/git-pdca/gh-pdca/internal/newloop"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/sign"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// history N [at-once] makes the branch history: main with N made-up loops that landed over twelve weeks.
// With at-once they come in one commit, which is quick, and makes each of them forced.
func scriptHistory(ts *testscript.TestScript, _ bool, args []string) {
	n, err := strconv.Atoi(args[0])
	ts.Check(err)
	key, err := ssh.ParsePrivateKey([]byte(ts.ReadFile(ts.Getenv("WORK") + "/key")))
	ts.Check(err)
	const span = 12 * 7 * 24 * time.Hour
	random, start := rand.New(rand.NewPCG(1, 2)), time.Now().UTC().Truncate(time.Hour).Add(-span)
	const commit = "commit refs/heads/history\ncommitter Dev <dev@example.com> 1700000000 +0000\ndata 8\nHistory\n"
	stream := bytes.NewBufferString(commit + "from refs/heads/main\n")
	for i := range n {
		progress := float64(i) / float64(n)
		id, files, err := madeUpLoop(key, random, i,
			start.Add(time.Duration(progress*float64(span))).Truncate(time.Second), 0.55-0.35*progress)
		ts.Check(err)
		put := func(path string, data []byte) {
			fmt.Fprintf(stream, "M 100644 inline %s\ndata %d\n%s\n", path, len(data), data)
		}
		if len(args) == 1 {
			stream.WriteString(commit)
			put(changedFile(id), files[record.FileBriefText])
		}
		for name, data := range files {
			put(id.Dir("docs/specs")+"/"+name, data)
		}
	}
	git := pdcaProcess(ts)
	git.Path, git.Args, git.Stdin = "/bin/sh", []string{"sh", "-c", "git fast-import --quiet"}, stream
	ts.Check(git.Run())
}

// changedFile is the one file that a made-up loop adds. Its content is that of the loop's brief.
func changedFile(id record.LoopID) string { return "fixes/" + id.Short() + ".txt" }

// madeUpLoop returns an accepted loop, each of whose attempts was sent back with some chance.
func madeUpLoop(
	key ssh.Signer, random *rand.Rand, i int, at time.Time, chance float64,
) (record.LoopID, record.Files, error) {
	areas := strings.Fields("cart search invoice export upload session")
	faults := []string{
		"The new test passes without the fix",
		"An error is logged and then dropped",
		"The change goes beyond the brief's scope",
		"A migration has no way back",
	}
	area := areas[random.IntN(len(areas))]
	id := record.LoopID(fmt.Sprintf("%s-%d", area, 100+i)).PRLoop()
	files, brief, err := newloop.Request{ID: id, Values: []intake.Value{
		{Field: record.FieldDefect, Text: "The " + area + " request times out when the cache is cold"},
		{
			Field: record.FieldSuccess,
			Text:  "It answers in a second",
		},
		{Field: record.FieldScope, Text: "The " + area + " package"},
	}}.Bundle("main")
	if err != nil {
		return id, nil, err
	}
	change := record.Change{{Path: changedFile(id), NewMode: record.ModeFile, New: brief.Blob}}
	binding := record.Binding{Change: change.Digest(), Brief: brief.Blob}
	b := &record.Bundle{
		Attempt: &record.Attempt{Binding: binding, Author: record.Author{Runner: record.Command}, Files: change},
	}
	records := map[string]record.Record{
		record.FileAttempt:    b.Attempt,
		record.FileGraphState: &record.GraphState{Loop: id, Graph: record.PRLoop, Started: at},
	}
	for round := 1; ; round++ {
		b.Telemetry = b.Telemetry.With(
			record.Call{
				Role:    record.Builder,
				Runner:  record.Command,
				Attempt: round,
				CostUSD: new(0.4 + random.Float64()),
			},
		)
		if round == 4 || random.Float64() > chance {
			break
		}
		text := faults[min(random.IntN(len(faults)), random.IntN(len(faults)))]
		rejected := record.Binding{
			Change: record.NewFields("attempt").Add(strconv.Itoa(round)).Digest(),
			Brief:  brief.Blob,
		}
		records[record.IterationDir(round)+"/"+record.FileCarryForward] = &record.CarryForward{
			Binding:   rejected,
			Iteration: round,
			Token:     record.TokenIterateDo,
			Findings:  []record.Finding{record.NewFinding("review:reviewer", text, record.Impl, text, "")},
		}
	}
	s := &verdict.Snapshot{
		ID:         id,
		Graph:      record.PRLoop,
		Config:     config.Default(),
		Brief:      brief,
		Target:     "main",
		Change:     change,
		Binding:    binding,
		Bundle:     b,
		Subject:    verdict.OpenLoop,
		Signatures: []verdict.Signature{{Valid: true}},
	}
	accept := verdict.Draft(record.KindSignoff, s)
	accept.Token, accept.Note = record.TokenAccept, record.Note{By: "dev@example.com", At: at}
	err, b.Decisions = sign.Sign(key, accept), []*record.Decision{accept}
	records[record.FileTelemetry], records[record.FileSummary], records[record.DecisionFile(1, accept.Kind)] = b.Telemetry, verdict.Summary(
		s,
	), accept
	for name, r := range records {
		err = errors.Join(err, files.Put(name, r))
	}
	return id, files, err
}

// noise FILE N writes N bytes of text that hardly compresses.
func scriptNoise(ts *testscript.TestScript, _ bool, args []string) {
	n, err := strconv.Atoi(args[1])
	ts.Check(err)
	random, text := rand.New(rand.NewPCG(3, 4)), make([]byte, n)
	for i := range text {
		if text[i] = byte('0' + random.IntN(64)); i%200 == 199 {
			text[i] = '\n'
		}
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), text, 0o666))
}
