package config

// Presets is the [presets] table.
type Presets struct{}

func (Presets) validate(*validator) {}
