package config

import (
	"slices"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// Strictness says what a policy does about a brief that it objects to.
type Strictness string

// The degrees of strictness.
const (
	Off  Strictness = "off"
	Warn Strictness = "warn"
	Hold Strictness = "hold"
)

// Policy is the [policy] table.
type Policy struct {
	Sizing         Sizing         `toml:"sizing"`
	Plan           PlanPolicy     `toml:"plan"`
	SizeSignal     SizeSignal     `toml:"size_signal"`
	AutoIterate    AutoIterate    `toml:"auto_iterate"`
	DependencyHalt DependencyHalt `toml:"dependency_halt"`
	Convergence    Convergence    `toml:"convergence"`
	Extensions     Extensions     `toml:"extensions"`
	Act            Act            `toml:"act"`
}

// Sizing is the [policy.sizing] table.
type Sizing struct {
	Mode      Strictness `toml:"mode" doc:"What an oversized brief gets: off, warn (a note) or hold."`
	BriefKiB  int        `toml:"brief_kib" doc:"Length from which a brief counts as long."`
	MaxSplits int        `toml:"max_splits" doc:"How many times work may be split before split needs --force."`
}

// PlanPolicy is the [policy.plan] table.
type PlanPolicy struct {
	RequiredFields []record.Field `toml:"required_fields" doc:"Fields that every brief must set, beside the five that are always required."`
	WrittenBrief   bool           `toml:"written_brief" doc:"Hold a loop whose brief was drafted from its commits, until a person has written it."`
	Tools          Strictness     `toml:"tools" doc:"What a brief gets when a tool that it declares is absent: off, warn (a note) or hold."`
}

// SizeSignal is the [policy.size_signal] table.
type SizeSignal struct {
	Files         int   `toml:"files" doc:"Changed files that raise the signal. 0 is no limit."`
	Lines         int   `toml:"lines" doc:"Added and removed lines that raise the signal. 0 is no limit."`
	Rounds        int   `toml:"rounds" doc:"Rejected attempts at one plan that raise the signal. 0 is no limit."`
	Ignore        Globs `toml:"ignore" doc:"Files that do not count as size."`
	ManualBuilder bool  `toml:"manual_builder" doc:"Raise the signal when the builder is manual too."`
}

// AutoIterate is the [policy.auto_iterate] table. Its switch and budget are in [driver].
type AutoIterate struct {
	Unless Condition `toml:"unless" doc:"Brief fields that rule out automatic rebuilds, such as { Difficulty = \"high\" }."`
}

// DependencyHalt is the [policy.dependency_halt] table.
type DependencyHalt struct {
	Enabled bool `toml:"enabled" doc:"Stop when the builder reports a missing tool and its doctor check agrees."`
}

// Convergence is the [policy.convergence] table.
type Convergence struct {
	After int `toml:"after" doc:"Automatic rebuilds after which each one must have left fewer faults. 0 turns this off."`
}

// Extensions is the [policy.extensions] table.
type Extensions struct {
	MaxSteps int `toml:"max_steps" doc:"Starlark steps that one file in pdca_ext/ may take to judge a loop."`
}

// Act is the [policy.act] table.
type Act struct {
	ReviewEvery int `toml:"review_every" doc:"Landed loops after which status says that an Act review is due. 0 is never."`
}

func defaultPolicy() Policy {
	return Policy{
		Sizing: Sizing{Mode: Warn, BriefKiB: 12, MaxSplits: 2},
		Plan:   PlanPolicy{Tools: Hold},
		SizeSignal: SizeSignal{
			Files: 25, Lines: 2000, Rounds: 5,
			Ignore: Globs{"**/*.lock", "**/*-lock.json", "**/*-lock.yaml", "**/go.sum"},
		},
		DependencyHalt: DependencyHalt{Enabled: true},
		Convergence:    Convergence{After: 3},
		Extensions:     Extensions{MaxSteps: 2_000_000},
		Act:            Act{ReviewEvery: 5},
	}
}

func (p *Policy) validate(v *validator) {
	const many = 1_000_000
	oneOf(v.at("sizing"), "mode", p.Sizing.Mode, Off, Warn, Hold)
	v.at("sizing").between("brief_kib", p.Sizing.BriefKiB, 1, record.MaxBriefSize>>10)
	v.at("sizing").between("max_splits", p.Sizing.MaxSplits, 0, 100)
	oneOf(v.at("plan"), "tools", p.Plan.Tools, Off, Warn, Hold)
	if slices.Contains(p.Plan.RequiredFields, "") {
		v.at("plan", "required_fields").errorf("has an empty name")
	}
	v.at("size_signal").between("files", p.SizeSignal.Files, 0, many)
	v.at("size_signal").between("lines", p.SizeSignal.Lines, 0, many)
	v.at("size_signal").between("rounds", p.SizeSignal.Rounds, 0, 1000)
	v.at("size_signal").globs("ignore", p.SizeSignal.Ignore)
	v.at("convergence").between("after", p.Convergence.After, 0, 100)
	v.at("extensions").between("max_steps", p.Extensions.MaxSteps, 1, 100*many)
	v.at("act").between("review_every", p.Act.ReviewEvery, 0, many)
}
