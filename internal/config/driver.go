package config

// WaveMode says how a loop's work reaches the loops that depend on it.
type WaveMode string

// The wave modes.
const (
	Stack WaveMode = "stack"
	Merge WaveMode = "merge"
)

// Driver is the [driver] table.
type Driver struct {
	Lanes        int      `toml:"lanes" doc:"How many loops run at once."`
	AutoIterate  bool     `toml:"auto_iterate" doc:"Send red gates and impl findings back to a builder that is a runner."`
	MaxAutoIters int      `toml:"max_auto_iters" doc:"Automatic rebuilds before the loop escalates to a person."`
	WaveMode     WaveMode `toml:"wave_mode" doc:"stack builds on unmerged prerequisites; merge waits for them to land."`
}

func defaultDriver() Driver {
	return Driver{Lanes: 2, AutoIterate: true, MaxAutoIters: 3, WaveMode: Stack}
}

func (d *Driver) validate(v *validator) {
	v.between("lanes", d.Lanes, 1, 64)
	v.between("max_auto_iters", d.MaxAutoIters, 0, 100)
	oneOf(v, "wave_mode", d.WaveMode, Stack, Merge)
}
