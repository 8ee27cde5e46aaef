package config

import (
	"maps"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/suggest"
)

// Presets is the [presets] table: a binding for each preset, seat and tier.
type Presets map[string]map[record.Seat]map[record.ModelTier]Role

func (p Presets) validate(v *validator) {
	for _, name := range slices.Sorted(maps.Keys(p)) {
		for _, seat := range slices.Sorted(maps.Keys(p[name])) {
			if !slices.Contains(record.Seats, seat) {
				v.at(name, string(seat)).errorf("is not a seat%s", suggest.Hint(seat, record.Seats))
			}
			role := record.Builder
			if seat == record.SeatReviewer {
				role = record.Reviewer
			}
			for _, tier := range slices.Sorted(maps.Keys(p[name][seat])) {
				at, binding := v.at(name, string(seat), string(tier)), p[name][seat][tier]
				if !slices.Contains(record.ModelTiers, tier) {
					at.errorf("is not a tier%s", suggest.Hint(tier, record.ModelTiers))
				}
				if seat == record.SeatFixer && len(binding.Variants) > 0 {
					at.at("variants").errorf("belong to the coder, whose variant the fixer is")
				}
				at.require("runner", string(binding.Runner))
				binding.validate(at, role)
			}
		}
	}
}

// WithPreset returns a copy of the config in which a preset's seats, at one
// tier, are the role bindings. It fails closed: the preset must have a coder,
// and each seat that it has must have the tier.
func (c *Config) WithPreset(name string, tier record.ModelTier) (*Config, error) {
	preset, ok := c.Presets[name]
	// If there is no other name to suggest, the error below says how to make the preset.
	hint := suggest.Hint(name, slices.Sorted(maps.Keys(c.Presets)))
	if !ok && hint != "" {
		return nil, fault.Usagef("%s has no preset %q%s", record.FileConfig, name, hint)
	}
	for _, seat := range record.Seats {
		required := seat == record.SeatCoder || len(preset[seat]) > 0
		if _, bound := preset[seat][tier]; required && !bound {
			return nil, fault.Usagef(
				"the preset %q has no %s for the tier %s; commit a [presets.%s.%s.%s] table to %s on the default branch",
				name,
				seat,
				tier,
				name,
				seat,
				tier,
				record.FileConfig,
			)
		}
	}
	builder := preset[record.SeatCoder][tier]
	if fixer, ok := preset[record.SeatFixer][tier]; ok {
		fixer.FromAttempt = 2
		builder.Variants = append(slices.Clone(builder.Variants), fixer)
	}
	bound := c.withRole(record.Builder, builder)
	if reviewer, ok := preset[record.SeatReviewer][tier]; ok {
		bound.Roles[record.Reviewer] = reviewer
	}
	return bound, nil
}

// WithRiskReview returns a copy of the config in which the adversary reviews
// every change: as [roles.adversary] binds it, or else as the reviewer is bound.
func (c *Config) WithRiskReview() *Config {
	binding, ok := c.Roles[record.Adversary]
	if !ok {
		binding = c.Binding(record.Reviewer, nil, 1)
	}
	binding.When = nil
	return c.withRole(record.Adversary, binding)
}

func (c *Config) withRole(role record.Role, binding Role) *Config {
	bound := *c
	bound.Roles = map[record.Role]Role{}
	maps.Copy(bound.Roles, c.Roles)
	bound.Roles[role] = binding
	return &bound
}
