package config

// GitHub is the [github] table.
type GitHub struct{}

func defaultGitHub() GitHub { return GitHub{} }

func (*GitHub) validate(*validator) {}
