package config

import (
	"maps"
	"slices"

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
