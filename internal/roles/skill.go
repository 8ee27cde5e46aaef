package roles

import _ "embed" // For Skill.

// Skill teaches an agent that a person works inside to do the manual roles.
//
//go:embed skill.md
var Skill []byte
