package runner

import "github.com/git-pdca/gh-pdca/internal/roles"

// UnfinishedWork is the postscript for a builder whose workspace holds the work of an earlier call.
const UnfinishedWork = `
# Unfinished work

An earlier call on this brief was cut short or held, and its edits are in this checkout, uncommitted. Read them with
git status and git diff, and trust none of them: keep what is right, mend or remove the rest, and finish the work.
Where that call wrote the value of a secret, there is now ***. Remove it, or read the value at run time.
`

// UnappliedWork is the postscript for a builder whose earlier work conflicts with newer commits.
func UnappliedWork(patch string) string {
	return "\n# Unfinished work\n\nAn earlier call on this brief left this patch, which no longer applies. " +
		"Use what is still right.\n\n" + roles.Quote("patch", excerpt(patch, maxInlineDiff))
}
