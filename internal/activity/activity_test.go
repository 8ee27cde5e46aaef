package activity

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/secret"
)

const loop record.LoopID = "login/t1"

func texts(t *testing.T, r *Reader) string {
	t.Helper()
	lines, err := r.Next([]record.LoopID{loop})
	if err != nil {
		t.Fatal(err)
	}
	var all strings.Builder
	for _, line := range lines {
		all.WriteString(line.Text + "\n")
	}
	return all.String()
}

func TestWhatIsKeptOfOutput(t *testing.T) {
	secrets := secret.FromEnv([]string{"SHOP_TOKEN=correct7horse9battery"})
	for name, c := range map[string]struct {
		writes []string
		want   string
	}{
		"a last line with no end": {[]string{"one\ntwo"}, "one\ntwo\n"},
		"a secret in two writes":  {[]string{"a\nkey correct7ho", "rse9battery\n"}, "a\nkey ***\n"},
		"a coloured secret":       {[]string{"correct7\x1b[1mhorse9battery\n"}, "***\n"},
		"a secret by its shape":   {[]string{"ghp_" + strings.Repeat("a1", 18) + "\n"}, "***\n"},
		"a terminal's controls":   {[]string{"\x1b]0;title\a\x1b[2Jplain\b\n"}, "plain\n"},
		"a line with no bound":    {[]string{strings.Repeat("x", 3*maxBurst), "x\nend\n"}, leftOut + "end\n"},
	} {
		t.Run(name, func(t *testing.T) {
			store := In(t.TempDir())
			w := store.Writer(loop, "builder", secrets, func(string) {})
			for _, text := range c.writes {
				_, _ = io.WriteString(w, text)
				w.flush()
			}
			_ = w.Close()
			if got := texts(t, store.Reader()); got != c.want {
				t.Errorf("got %.200q, want %q", got, c.want)
			}
		})
	}
}

func TestALogIsBoundedAndAFollowerMissesNothing(t *testing.T) {
	store := In(t.TempDir())
	follower := store.Reader()
	var last string
	for i := range 40 {
		last = fmt.Sprintln(i, strings.Repeat("x", segmentSize/5))
		store.Note(loop, last)
		if got := texts(t, follower); got != last {
			t.Fatalf("after line %d the follower got %.20q", i, got)
		}
	}
	kept := texts(t, store.Reader())
	if !strings.HasSuffix(kept, last) || len(kept) > (segmentsKept+1)*segmentSize {
		t.Errorf("%d bytes are kept, from %.20q", len(kept), kept)
	}
}

func TestOldLoopsAreForgottenUnlessBusy(t *testing.T) {
	store := In(t.TempDir())
	defer store.Hold(loop)()
	for i := range maxLoops + 10 {
		store.Note(record.LoopID(fmt.Sprint("other/t", i)), "x")
	}
	if ids, _ := store.Loops(); len(ids) > maxLoops+1 || !store.Busy(loop) {
		t.Errorf("%d loops are kept; the held one is busy: %v", len(ids), store.Busy(loop))
	}
}

func TestAStepThatNobodyHoldsWasKilled(t *testing.T) {
	store := In(t.TempDir())
	release := store.Hold(loop)
	store.SetStep(loop, Step{Name: "build"})
	if step, ok := store.Step(loop); !ok || step.Failure != "" {
		t.Errorf("while held: %+v, %v", step, ok)
	}
	release()
	if step, _ := store.Step(loop); !strings.Contains(step.Failure, "killed") {
		t.Errorf("once released: %+v", step)
	}
}
