package config

import "strings"

// Doctor is the [doctor] table.
type Doctor struct {
	Checks []Probe `toml:"checks"`
}

// Probe proves that a tool is present and works.
type Probe struct {
	ID       string `toml:"id" doc:"Name of the tool, as briefs and builders call it."`
	Cmd      string `toml:"cmd" doc:"Shell command that exits 0 when the tool works."`
	Hint     string `toml:"hint" doc:"How to install it."`
	Required bool   `toml:"required" doc:"Run it before any gate, so a broken host is never blamed on a change."`
}

// ProbeFor returns the doctor check of a tool, whatever its letter case, or nil.
func (d Doctor) ProbeFor(tool string) *Probe {
	for i := range d.Checks {
		if strings.EqualFold(d.Checks[i].ID, strings.TrimSpace(tool)) {
			return &d.Checks[i]
		}
	}
	return nil
}

// Advice says how to make the probe pass.
func (p Probe) Advice() string {
	if p.Hint == "" {
		return "make `" + p.Cmd + "` pass"
	}
	return p.Hint
}

func (d Doctor) validate(v *validator) {
	for i, probe := range d.Checks {
		at := v.at("checks").index(i)
		at.require("id", probe.ID)
		at.require("cmd", probe.Cmd)
	}
}
