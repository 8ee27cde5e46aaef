package roles

import _ "embed" // For Skill.

// Skill teaches an agent that a person works inside to do the manual roles.
//
//go:embed skill.md
var Skill []byte

// SkillFiles are where agents look for it: Claude Code in the first, Codex and Gemini in the second.
var SkillFiles = []string{".claude/skills/git-pdca/SKILL.md", ".agents/skills/git-pdca/SKILL.md"}
