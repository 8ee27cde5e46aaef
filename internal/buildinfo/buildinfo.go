// Package buildinfo holds what a release build learns at link time. The values
// are empty in a build from source, which must not guess them.
package buildinfo

var (
	// Repository is the OWNER/REPO whose release this binary is.
	Repository string
	// Version is that release's tag, such as v1.2.0.
	Version string
	// Commit is what that tag names.
	Commit string
)
