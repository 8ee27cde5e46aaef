package gates

// Masker returns what makes any untrusted process's words fit to commit, as a
// gate's are: it masks the secrets in env, and makes paths below dir relative.
func Masker(env []string, dir string) func(string) string {
	s := newScrubber(env, dir)
	return func(text string) string { return s.paths.Replace(s.secrets.Replace(text)) }
}
