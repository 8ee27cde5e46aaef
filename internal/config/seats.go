package config

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/suggest"
)

// defaultPreset is the one preset that needs no table: without one, its seats are the roles of any other loop.
const defaultPreset = "default"

// Seats names a preset's bindings at one tier. A loop that is no plan's task has the zero value.
type Seats struct {
	Preset string
	Tier   record.ModelTier
}

// SeatsIn returns the seats that a brief names.
func SeatsIn(brief *record.Brief) Seats {
	preset := strings.Trim(brief.Get(record.FieldPreset), "`")
	if preset == "" {
		return Seats{}
	}
	tier := record.ModelTier(strings.ToLower(strings.Trim(brief.Get(record.FieldTier), "`")))
	return Seats{Preset: preset, Tier: cmp.Or(tier, record.DefaultModelTier)}
}

// Assuming returns a copy of the config that gives seats to a brief that names none,
// such as a task's in bundle format 1, or that of a loop which was split from it.
func (c *Config) Assuming(seats Seats) *Config {
	assuming := *c
	assuming.Assumed = seats
	return &assuming
}

func (c *Config) seatsOf(brief *record.Brief) Seats { return cmp.Or(SeatsIn(brief), c.Assumed) }

// CheckSeats fails closed: the preset must have a coder, and each seat that it has must have the tier.
func (c *Config) CheckSeats(s Seats) error {
	if s == (Seats{}) {
		return nil
	}
	preset, ok := c.Presets[s.Preset]
	byRoles := !ok && s.Preset == defaultPreset
	if byRoles && c.Roles[record.Builder].Runner.Unattended() {
		return nil
	}
	// If there is no other name to suggest, the error below says how to make the preset.
	hint := suggest.Hint(s.Preset, slices.Sorted(maps.Keys(c.Presets)))
	if !ok && hint != "" {
		return fault.Usagef("%s has no preset %q%s", record.FileConfig, s.Preset, hint)
	}
	if byRoles {
		return fault.Usagef("the preset %[1]q has no coder, and no runner is the builder; "+
			"commit a [roles.builder] or [presets.%[1]s.coder.%[2]s] table to %[3]s on the default branch",
			s.Preset, s.Tier, record.FileConfig)
	}
	for _, seat := range record.Seats {
		required := seat == record.SeatCoder || len(preset[seat]) > 0
		if _, bound := preset[seat][s.Tier]; required && !bound {
			return fault.Usagef("the preset %[1]q has no %[2]s for the tier %[3]s; "+
				"commit a [presets.%[1]s.%[2]s.%[3]s] table to %[4]s on the default branch",
				s.Preset, seat, s.Tier, record.FileConfig)
		}
	}
	return nil
}

// HasCoder reports whether run has somebody to build a task that names no preset and no tier.
func (c *Config) HasCoder() bool {
	return c.CheckSeats(Seats{Preset: c.Driver.Preset, Tier: record.DefaultModelTier}) == nil
}

// table returns a role's table, variants and all: its seat's if the brief's preset has one, or else its own.
func (c *Config) table(role record.Role, brief *record.Brief) Role {
	seats := c.seatsOf(brief)
	own, hasOwn := c.Roles[role]
	if seats == (Seats{}) {
		return own
	}
	preset := c.Presets[seats.Preset]
	coder, hasCoder := preset[record.SeatCoder][seats.Tier]
	reviewer, hasReviewer := preset[record.SeatReviewer][seats.Tier]
	switch {
	case role == record.Builder && hasCoder:
		if fixer, ok := preset[record.SeatFixer][seats.Tier]; ok {
			fixer.FromAttempt = 2
			coder.Variants = append(slices.Clone(coder.Variants), fixer)
		}
		return coder
	case role == record.Reviewer && hasReviewer:
		return reviewer
	case role == record.Adversary && !hasOwn:
		return c.table(record.Reviewer, brief)
	}
	return own
}

// TaskRisk says why a task's change gets the adversary's review, or returns "".
// If no runner can be the adversary, there is nobody to add.
func (c *Config) TaskRisk(brief *record.Brief, change record.Change) string {
	if c.seatsOf(brief) == (Seats{}) || !c.Binding(record.Adversary, brief, 1).Runner.Unattended() {
		return ""
	}
	return c.Driver.Risk(change)
}

// rehearsed returns a copy in which every seat that is not left to sign-off is a stub.
func (p Presets) rehearsed() Presets {
	stubs := Presets{}
	for name, seats := range p {
		stubs[name] = map[record.Seat]map[record.ModelTier]Role{}
		for seat, tiers := range seats {
			stubs[name][seat] = map[record.ModelTier]Role{}
			for tier, binding := range tiers {
				if binding.Runner != record.Signoff || len(binding.Variants) > 0 {
					binding = Role{Runner: record.Stub}
				}
				stubs[name][seat][tier] = binding
			}
		}
	}
	return stubs
}
