package config

// Exempt is the [exempt] table: changes that may merge with no loop. A change
// to its own judge is never exempt.
type Exempt struct {
	Paths   Globs    `toml:"paths" doc:"A change to only these paths needs no loop."`
	Authors []string `toml:"authors" doc:"GitHub logins whose pull requests need no loop, such as dependabot[bot]."`
}

func (e *Exempt) validate(v *validator) { v.globs("paths", e.Paths) }
