package load

import (
	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// Pull is the pull request that a Loop is seen through.
type Pull struct {
	*forge.Pull
	Forge forge.Forge
	// Described is set when the loop's brief is the description, and its bundle is on no branch.
	Described bool
	// Comments and Permissions are what was read for its decisions, kept to save asking again.
	Comments    []forge.Comment
	Permissions map[string]verdict.Permission
	// Judged is the head before any record commit of ours.
	Judged record.ObjectID
	// NoBrief says why the description of a change with no loop is no brief.
	NoBrief error
}
