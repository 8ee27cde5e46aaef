package config

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/suggest"
)

const (
	defaultTier        = "T3"
	defaultGateTimeout = 1800
	maxTimeout         = 7 * 24 * 3600
	maxGates           = 200
)

// Gates is the [gates] table.
type Gates struct {
	Checks []Gate `toml:"checks"`
}

// Builtin names a way of running a gate's command that ships in the binary.
type Builtin string

const (
	// RedGreen runs the command on the base with the change's tests, where it must
	// fail, and on the head, where it must pass.
	RedGreen Builtin = "red-green"
	// BaseTests runs the command on the head with the base's tests, and raises a finding for each that fails.
	BaseTests Builtin = "base-tests"
	// UntestedHunks runs the command with hunks of the change undone, and raises a finding where it still passes.
	UntestedHunks Builtin = "untested-hunks"
)

// Gate is one [[gates.checks]] entry.
type Gate struct {
	ID          record.GateID   `toml:"id" doc:"Name of the gate. Required."`
	Cmd         string          `toml:"cmd" doc:"Shell command, run in the root of a clean checkout. Required, but a built-in gate takes that of the one gate that it needs."`
	Tier        record.Element  `toml:"tier" default:"T3" doc:"Element that the gate speaks to. C4 for a red-green gate."`
	Gating      *bool           `toml:"gating" default:"true" doc:"Whether a failure stops the loop. False for base-tests, which raises findings."`
	TimeoutSecs int             `toml:"timeout_secs" default:"1800" doc:"Time limit. A gate that reaches it gives no verdict."`
	Parallel    bool            `toml:"parallel" doc:"Run beside other parallel gates in the same checkout."`
	Needs       []record.GateID `toml:"needs" doc:"Gates that must not be red before this one runs."`
	Inputs      Globs           `toml:"inputs" default:"[\"**\"]" doc:"Files that the result depends on. It stands until one changes."`
	Scripts     Globs           `toml:"scripts" doc:"Files that make up the gate, beyond those that cmd names. Changing one raises a finding."`
	AtPublish   bool            `toml:"at_publish" doc:"Let the gate defer itself until publish and CI."`
	Builtin     Builtin         `toml:"builtin" doc:"red-green proves that the change's tests fail without it, base-tests that the old ones still pass, and untested-hunks that they notice each hunk."`
	Tests       Globs           `toml:"tests" doc:"Which changed files are tests, for a built-in gate. Usual test names by default."`
	JUnit       string          `toml:"junit" doc:"JUnit XML that cmd writes: a path or a glob. Failing, gone and newly skipped tests are then named."`
	SARIF       string          `toml:"sarif" doc:"SARIF that cmd writes: a path or a glob. Results that the change brought in are findings."`
	Coverage    string          `toml:"coverage" doc:"LCOV, Cobertura or Go profile that cmd writes: a path or a glob. Changed lines that no test ran are listed."`
}

// NewGate returns a gate with every default.
func NewGate(id record.GateID, cmd string) Gate {
	g := Gate{ID: id, Cmd: cmd}
	g.fillDefaults()
	return g
}

// IsGating reports whether the gate's failure stops the loop.
func (g Gate) IsGating() bool { return g.Gating == nil || *g.Gating }

// Timeout is the gate's time limit.
func (g Gate) Timeout() time.Duration { return time.Duration(g.TimeoutSecs) * time.Second }

// Definition is the digest of all that can change what a run of the gate means.
func (g Gate) Definition() record.Digest {
	f := record.NewFields("gate").Add(string(g.ID), g.Cmd, string(g.Tier), strconv.FormatBool(g.IsGating()),
		strconv.Itoa(g.TimeoutSecs), strconv.FormatBool(g.AtPublish), string(g.Builtin))
	f = record.AddList(f, g.Needs)
	f = record.AddList(f, g.Inputs)
	return g.addFiles(record.AddList(f, g.Tests)).Digest()
}

func (g *Gate) fillDefaults() {
	if g.Builtin == RedGreen {
		g.Tier = cmp.Or(g.Tier, "C4")
	}
	if g.Builtin == BaseTests && g.Gating == nil {
		g.Gating = new(false)
	}
	g.Tier = cmp.Or(g.Tier, defaultTier)
	g.TimeoutSecs = cmp.Or(g.TimeoutSecs, defaultGateTimeout)
	if slices.Contains(g.Inputs, "**") {
		g.Inputs = nil
	}
}

// GateIDs lists the ids of gates.
func GateIDs(gates []Gate) []record.GateID {
	ids := make([]record.GateID, len(gates))
	for i, g := range gates {
		ids[i] = g.ID
	}
	return ids
}

func (gs *Gates) validate(v *validator) {
	if len(gs.Checks) > maxGates {
		v.at("checks").errorf("has more than %d gates", maxGates)
		return
	}
	ids := GateIDs(gs.Checks)
	for i := range gs.Checks {
		g, at := &gs.Checks[i], v.at("checks").index(i)
		g.fillDefaults()
		at.require("id", string(g.ID))
		switch {
		case !record.IsName(string(g.ID)):
			at.at("id").errorf("may hold only letters, digits, '.', '_' and '-'")
		case g.ID == record.AcceptanceGate:
			at.at("id").errorf("cannot be %q, which is the gate for a brief's Acceptance command", g.ID)
		case slices.Index(ids, g.ID) < i:
			at.at("id").errorf("repeats %q", g.ID)
		}
		g.Cmd = cmp.Or(g.Cmd, gs.borrowedCmd(*g))
		at.require("cmd", g.Cmd)
		oneOf(at, "tier", g.Tier, record.Elements...)
		at.between("timeout_secs", g.TimeoutSecs, 1, maxTimeout)
		at.globs("inputs", g.Inputs)
		at.globs("scripts", g.Scripts)
		at.globs("tests", g.Tests)
		gs.validateFiles(g, at)
		if g.Builtin != "" {
			oneOf(at, "builtin", g.Builtin, RedGreen, BaseTests, UntestedHunks)
		}
		for _, need := range g.Needs {
			if !slices.Contains(ids, need) {
				at.at("needs").errorf("names the unknown gate %q%s", need, suggest.Hint(need, ids))
			}
		}
		if slices.Contains(Needed(gs.Checks, g.Needs), g.ID) {
			at.at("needs").errorf("leads back to %q", g.ID)
		}
	}
}

// borrowedCmd returns the command of the one gate that a built-in gate needs, or "".
func (gs *Gates) borrowedCmd(g Gate) string {
	i := slices.IndexFunc(gs.Checks, func(need Gate) bool { return slices.Equal(g.Needs, []record.GateID{need.ID}) })
	if g.Builtin == "" || i < 0 {
		return ""
	}
	return gs.Checks[i].Cmd
}

// Needed returns ids and every gate that they need, directly or not.
func Needed(gates []Gate, ids []record.GateID) []record.GateID {
	needs := make(map[record.GateID][]record.GateID, len(gates))
	for _, g := range gates {
		needs[g.ID] = g.Needs
	}
	var all []record.GateID
	seen := map[record.GateID]bool{}
	queue := slices.Clone(ids)
	for len(queue) > 0 {
		id := queue[0]
		queue = queue[1:]
		if seen[id] {
			continue
		}
		seen[id] = true
		all = append(all, id)
		queue = append(queue, needs[id]...)
	}
	return all
}
