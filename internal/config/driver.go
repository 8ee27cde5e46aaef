package config

import (
	"fmt"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// WaveMode says how a loop's work reaches the loops that depend on it.
type WaveMode string

// The wave modes.
const (
	Stack WaveMode = "stack"
	Merge WaveMode = "merge"
)

// MaxLanes bounds how many loops run at once.
const MaxLanes = 64

// Driver is the [driver] table.
type Driver struct {
	Lanes        int      `toml:"lanes" doc:"How many loops run at once."`
	AutoIterate  bool     `toml:"auto_iterate" doc:"Send red gates and impl findings back to a builder that is a runner."`
	MaxAutoIters int      `toml:"max_auto_iters" doc:"Automatic rebuilds before the loop escalates to a person."`
	WaveMode     WaveMode `toml:"wave_mode" doc:"stack builds on unmerged prerequisites; merge lands each accepted loop before its dependents start."`

	MaxRetries int     `toml:"max_retries" doc:"How often run and flow call a loop's runners again after a crash or a timeout."`
	MaxRunUSD  float64 `toml:"max_run_usd" doc:"A run or a flow calls no more runners once they have reported this many dollars."`
	MaxRunSecs int     `toml:"max_run_secs" doc:"It stops its runners after this long."`

	Preset     string `toml:"preset" doc:"Preset that plan emit names, and that a plan with none uses."`
	RiskyPaths Globs  `toml:"risky_paths" doc:"A plan's task that changes one of these gets the adversary's review too."`
	RiskyFiles int    `toml:"risky_files" doc:"So does one that changes this many files."`
	ClaimSecs  int    `toml:"claim_secs" doc:"How long after a clone's last sign of life another may take over its task."`

	MergeMethod   string   `toml:"merge_method" doc:"How land and merge mode put a loop on its target: merge, squash or rebase."`
	MergeChecks   []string `toml:"merge_checks" doc:"Statuses and check runs that must pass before they merge a pull request."`
	MergeWaitSecs int      `toml:"merge_wait_secs" doc:"How long they wait for those, and for a merge queue."`
}

func defaultDriver() Driver {
	return Driver{
		Lanes: 2, AutoIterate: true, MaxAutoIters: 3, WaveMode: Stack,
		MaxRetries: 2, MaxRunUSD: 100, MaxRunSecs: 12 * 60 * 60,
		Preset: defaultPreset, RiskyFiles: 20, ClaimSecs: 300,
		RiskyPaths:  Globs{"**/{auth,authn,authz,crypto,security,secrets,migrations}{,.*}", ".github"},
		MergeMethod: "merge", MergeChecks: []string{"pdca/loop"}, MergeWaitSecs: 1800,
	}
}

func (d *Driver) validate(v *validator) {
	v.between("lanes", d.Lanes, 1, MaxLanes)
	v.between("max_auto_iters", d.MaxAutoIters, 0, 100)
	oneOf(v, "wave_mode", d.WaveMode, Stack, Merge)
	v.between("max_retries", d.MaxRetries, 0, 10)
	v.between("max_run_secs", d.MaxRunSecs, 1, 7*24*60*60)
	inRange := d.MaxRunUSD > 0 && d.MaxRunUSD <= 1_000_000 // False for TOML's nan too.
	if !inRange {
		v.at("max_run_usd").errorf("must be above 0 and at most 1000000")
	}
	v.require("preset", d.Preset)
	v.globs("risky_paths", d.RiskyPaths)
	v.between("risky_files", d.RiskyFiles, 1, 100_000)
	v.between("claim_secs", d.ClaimSecs, 1, maxTimeout)
	oneOf(v, "merge_method", d.MergeMethod, "merge", "squash", "rebase")
	v.between("merge_wait_secs", d.MergeWaitSecs, 0, maxTimeout)
	v.require("merge_checks", strings.Join(d.MergeChecks, ""))
}

// Risk says why a change needs one more reviewer, or returns "".
func (d *Driver) Risk(change record.Change) string {
	if len(change) >= d.RiskyFiles {
		return fmt.Sprintf("it changes %d files", len(change))
	}
	for _, f := range change {
		if d.RiskyPaths.Match(f.Path) {
			return "it changes " + f.Path
		}
	}
	return ""
}
