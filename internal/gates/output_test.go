package gates

import (
	"bytes"
	"errors"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/secret"
	"github.com/git-pdca/gh-pdca/internal/testenv/property"
)

func TestSecretsNeverReachARecordOrALog(t *testing.T) {
	t.Setenv("DEPLOY_TOKEN", "s3cr3t-value")
	t.Setenv("GH_TOKEN", "withheld-value")
	t.Setenv("signing_key", "first-line\nsecond-line")
	t.Setenv("DATABASE_URL", "postgres://app:p%40ss-word@db/app")
	t.Setenv("MAX_TOKENS", "4096")
	t.Setenv("KEYBOARD", "dvorak")
	padding := strings.Repeat(".", 114)
	row := run(t, request(t, job("g", `echo withheld-value "$signing_key"; echo $DATABASE_URL p@ss-word $MAX_TOKENS $KEYBOARD
printf 's3cr3t\033[0m-value\n'; echo `+padding+`$DEPLOY_TOKEN; exit 1`)))[0]
	stop := "\n[stopped at line 2: " + (`printf 's3cr3t\033[0m-value\n'; echo ` + padding)[:maxEvidence] + "]"
	if want := "*** ***\n***\npostgres://***@db/app *** 4096 dvorak\n***\n" + padding + secret.Hidden; row.Tail != want+stop ||
		row.Evidence != padding+secret.Hidden {
		t.Errorf("evidence %q, tail %q", row.Evidence, row.Tail)
	}
	if log := read(t, row.Log); strings.Contains(log, "s3cr3t-value") || strings.Contains(log, "-line") {
		t.Errorf("log is %q", log)
	}
}

func TestNoCutLeavesPartOfASecret(t *testing.T) {
	value := "Q" + strings.Repeat("Z", 997)
	scrub := newScrubber(secret.FromEnv([]string{"A_SECRET=" + value}), "")
	for _, unit := range []string{value, value + "\n", value[:500] + "\x1b[m" + value[500:]} {
		var kept bytes.Buffer
		said, log := &scanner{width: scrub.width()}, &logWriter{out: &kept, scrub: scrub}
		for chunk := range slices.Chunk([]byte(strings.Repeat(unit, 12_000)), 32<<10) {
			_, _ = io.MultiWriter(said, log).Write(chunk)
		}
		if err := log.Close(); err != nil {
			t.Fatal(err)
		}
		said.endLine()
		text := scrub.tail(log.end()) + said.declarations(scrub, "").evidence
		// A log keeps its escapes, so one that splits a secret hides it from the log's mask.
		if !strings.Contains(unit, "\x1b") {
			text += kept.String()
		}
		if at := strings.IndexAny(text, "QZ"); at >= 0 {
			t.Errorf("leaked %.50q", text[at:])
		}
	}
}

func TestTheTailIsShortAndOnlyForRedRows(t *testing.T) {
	rows := run(
		t,
		request(t, job("lines", "seq 100; false"), job("wide", `seq 9999 | tr -d '\n'; false`), job("pass", "seq 100")),
	)
	if !strings.HasPrefix(rows[0].Tail, "61\n") || len(rows[1].Tail) != maxTail ||
		!strings.HasSuffix(rows[1].Tail, "9999") ||
		rows[2].Tail != "" {
		t.Errorf("got %+v", rows)
	}
}

func TestHugeOutputIsBounded(t *testing.T) {
	for name, flood := range map[string]string{"short lines": "yes | head -c 50000000", "one line": "head -c 50000000 /dev/zero; echo"} {
		t.Run(name, func(t *testing.T) {
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			row := run(t, request(t, job("g", "echo start;"+flood+"; echo PDCA-UNVERIFIABLE: in the middle;"+flood+"; echo end")))[0]
			runtime.ReadMemStats(&after)
			expect(t, []Row{row}, "g unverifiable: in the middle")
			if grown := int64(after.HeapSys) - int64(before.HeapSys); grown > 32<<20 {
				t.Errorf("the heap grew by %d MiB", grown>>20)
			}
			log := read(t, row.Log)
			if len(log) > logHead+3*logTail || !strings.HasPrefix(log, "start\n") ||
				!strings.HasSuffix(log, "\nend\n") ||
				!strings.Contains(log, "left out about") {
				t.Errorf("the log has %d bytes, or lacks an end or the note between them", len(log))
			}
		})
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, os.ErrInvalid }

func TestALogThatCannotBeWrittenIsNotAVerdict(t *testing.T) {
	if v, err := (command{script: "seq 99999", limit: time.Minute, log: fullDisk{}}).run(
		t.Context(),
	); !errors.Is(
		err,
		os.ErrInvalid,
	) {
		t.Errorf("got %+v, %v", v, err)
	}
}

// scan feeds output to a scanner in pieces of one size.
func scan(output string, size int) declarations {
	scrub := newScrubber(nil, "")
	s := &scanner{width: scrub.width()}
	for chunk := range slices.Chunk([]byte(output), size) {
		_, _ = s.Write(chunk)
	}
	s.endLine()
	return s.declarations(scrub, "")
}

func TestHowOutputIsSplitChangesNothing(t *testing.T) {
	parts := []string{
		markerEvidence,
		markerDeferred,
		markerUnverifiable,
		markerPrefix,
		"\n",
		"\n",
		"\r\n",
		" ",
		"a",
		"b",
	}
	property.Check(t, func(t *rapid.T) {
		output := strings.Join(rapid.SliceOfN(rapid.SampledFrom(parts), 0, 40).Draw(t, "output"), "")
		// Byte by byte, every line is looked at.
		if got, want := scan(output, rapid.IntRange(2, 300).Draw(t, "size")), scan(output, 1); got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	})
}

func FuzzOutput(f *testing.F) {
	f.Add("PDCA-EVIDENCE: \x1b]0;title\nok\u202e\xc3", "https://u:password@h")
	f.Add("a_test.go:1: why\n--- SKIP: TestA (0s)\nOK (skipped=", "x")
	f.Fuzz(func(t *testing.T, output, value string) {
		scrub := newScrubber(secret.FromEnv([]string{"TOKEN=" + value}), "")
		evidence, tail := asEvidence(scan(output, 7).evidence), scrub.tail([]byte(output))
		if !utf8.ValidString(evidence+tail) || strings.ContainsAny(evidence+tail, "\x00\x1b\r\u009b\u202e") ||
			strings.Contains(evidence, "\n") || utf8.RuneCountInString(evidence) > maxEvidence {
			t.Errorf("evidence %q, tail %q", evidence, tail)
		}
		seen := &testLog{scrub: scrub}
		_, _ = seen.Write([]byte(output))
		if v := judgeBase(outcome{result: record.Pass}, seen); v.result == record.Pass {
			t.Error("output made a green base count as red")
		}
	})
}
