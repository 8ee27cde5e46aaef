package config

// Worktree is the [worktree] table: what a workspace holds beside the commit.
type Worktree struct {
	Setup  string `toml:"setup,omitempty" doc:"Shell command that prepares a workspace, such as npm ci."`
	Inputs Globs  `toml:"inputs,omitempty" doc:"Setup runs again only when one of these files changes. With none, it runs for each new tree."`
	Keep   Globs  `toml:"keep,omitempty" doc:"Ignored build caches that outlast a run, such as target."`
	Copy   Globs  `toml:"copy,omitempty" doc:"Ignored files to bring from your checkout, such as .env. Their values are masked."`
}

func (w *Worktree) validate(v *validator) {
	v.globs("inputs", w.Inputs)
	v.globs("keep", w.Keep)
	v.globs("copy", w.Copy)
}
