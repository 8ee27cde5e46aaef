package exclude

import (
	"regexp"
	"slices"
)

// usesPrettier also looks in the lock files, since a shared toolkit may run Prettier with a config of its own.
func usesPrettier(p Project, config string) bool {
	named := runs("prettier", ".prettierignore", ".prettierrc", ".prettierrc.json", ".prettierrc.yml",
		".prettierrc.yaml", ".prettierrc.toml", ".prettierrc.js", ".prettierrc.cjs", ".prettierrc.mjs",
		"prettier.config.js", "prettier.config.cjs", "prettier.config.mjs", "prettier.config.ts")
	if named(p, config) {
		return true
	}
	installed := regexp.MustCompile(`node_modules/prettier"|(?m:^ *["'/]?prettier@)|\["prettier@`)
	locks := []string{"package-lock.json", "yarn.lock", "pnpm-lock.yaml", "bun.lock"}
	return slices.ContainsFunc(locks, func(name string) bool {
		text, _ := p.Read(p.nearest(name))
		return installed.MatchString(text)
	})
}
