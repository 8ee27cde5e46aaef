package proc

import (
	"os"
	"testing"
	"time"
)

func TestAJobEndsAtItsMemoryLimit(t *testing.T) {
	// Two shells hold 10 MB each, so only their sum passes the limit.
	hog := `(x=$(head -c 10000000 /dev/zero | tr '\0' x); sleep 60; echo "$x")`
	job := Job{Cmd: Cmd{Argv: Shell(hog + " & " + hog + " & wait")}, MaxMemory: 18 << 20, Timeout: 30 * time.Second}
	if exit, err := Supervise(t.Context(), job); err != nil || !exit.OutOfMemory || exit.TimedOut || exit.Code != -1 {
		t.Errorf("got %+v, %v", exit, err)
	}
	job.Argv = Shell("sleep 0.4")
	if exit, err := Supervise(t.Context(), job); err != nil || exit.OutOfMemory || exit.Code != 0 {
		t.Errorf("a small job got %+v, %v", exit, err)
	}
}

func FuzzAProcessNameCannotHideIt(f *testing.F) {
	f.Add("sleep")
	f.Add("a) Z 1 1 (\n")
	f.Fuzz(func(t *testing.T, name string) {
		got, ok := parseStat([]byte("42 (" + name + ") S 7 8 9 0 -1 0 0 0 0 0 0 0 0 0 20 0 1 0 555 1000 3 0\n"))
		if want := (processRow{process{42, 555}, 7, 8, 3 * int64(os.Getpagesize())}); !ok || got != want {
			t.Errorf("got %+v", got)
		}
		parseStat([]byte(name))
	})
}
