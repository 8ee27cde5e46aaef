package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/git-pdca/gh-pdca/internal/proc"
)

// The usual yardsticks.
const (
	revParse = "git rev-parse HEAD"
	lsTree   = "git ls-tree -r HEAD"
)

// The targets for one loop, as multiples of revParse.
const (
	readBound = 12
	// hookBound is for a hook that runs no gate.
	hookBound = 15
	// largeBound is for both, in the large repository.
	largeBound = 20
)

// timing is a command for hyperfine. No shell reads it.
type timing struct {
	cmd string
	// exit is the code that every run must end with.
	exit int
	// prepare runs before each run, untimed.
	prepare string
	// runs defaults to as many as fit in a second, and at least 5.
	runs int
}

// median times a command in the repository.
func (r *repo) median(t timing) time.Duration {
	out := filepath.Join(r.dir, "hyperfine.json")
	run := func(runs int) (time.Duration, []int) {
		args := []string{
			must(proc.LookPath("hyperfine")),
			"-N",
			"-i",
			"--style=none",
			"--export-json",
			out,
			"--runs",
			strconv.Itoa(runs),
		}
		if t.prepare != "" {
			args = append(args, "--prepare", t.prepare)
		}
		r.run(append(args, t.cmd)...)
		var report struct {
			Results []struct {
				Median    float64
				ExitCodes []int `json:"exit_codes"`
			}
		}
		check(json.Unmarshal(must(os.ReadFile(out)), &report))
		return time.Duration(report.Results[0].Median * float64(time.Second)), report.Results[0].ExitCodes
	}
	if t.runs == 0 {
		// This run also warms the caches.
		first, _ := run(2)
		t.runs = min(max(5, int(time.Second/first)), 300)
	}
	median, codes := run(t.runs)
	if slices.ContainsFunc(codes, func(code int) bool { return code != t.exit }) {
		panic(fmt.Sprintf("%s exited %v, not %d", t.cmd, codes, t.exit))
	}
	return median
}

// compare reports a command against a yardstick in the same repository. A
// target of 0 means that there is none.
func (r *repo) compare(work string, t timing, yardstick string, target float64) {
	r.ratio(work, r.median(t), "`"+yardstick+"`", r.median(timing{cmd: yardstick}), target)
}

// ratio reports one time against another.
func (b *bench) ratio(work string, took time.Duration, yardstick string, base time.Duration, target float64) {
	ratio := float64(took) / float64(base)
	fmt.Printf("| %s | %s | %s, %s | %.2f | %s |\n", work, round(took), yardstick, round(base), ratio,
		b.verdict(ratio, target, ""))
}

// limit reports a figure that has a bound of its own.
func (b *bench) limit(work string, value, most float64, unit string) {
	fmt.Printf("| %s | %.3g %s | | | %s |\n", work, value, unit, b.verdict(value, most, " "+unit))
}

func (b *bench) verdict(value, most float64, unit string) string {
	switch {
	case most == 0:
		return "none"
	case value > most:
		b.missed++
		return fmt.Sprintf("%g%s, **missed**", most, unit)
	}
	return fmt.Sprintf("%g%s, met", most, unit)
}

func round(d time.Duration) string {
	if d >= time.Second {
		return fmt.Sprintf("%.2f s", d.Seconds())
	}
	return fmt.Sprintf("%.3g ms", d.Seconds()*1000)
}

// peakMB runs git pdca, which must exit 0, and returns the peak memory of its largest process.
func (r *repo) peakMB(args ...string) float64 { return r.peakMBExiting(0, args...) }

// peakMBExiting is peakMB for a command that must exit with code.
func (r *repo) peakMBExiting(code int, args ...string) float64 {
	exit := must(proc.Supervise(context.Background(), proc.Job{
		Cmd: r.command(
			append([]string{"git-pdca"}, args...),
		),
		Stdout:  io.Discard,
		Stderr:  os.Stderr,
		Timeout: 10 * time.Minute,
	}))
	if exit.Code != code {
		panic(fmt.Sprintf("git pdca %v exited %d", args, exit.Code))
	}
	return float64(exit.PeakMemory) / 1e6
}
