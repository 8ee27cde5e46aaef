package record

import "slices"

// Writer is the role that drafts a work item's documents.
const Writer Role = "writer"

// ShippedRoles lists the roles that have a folder in the binary.
var ShippedRoles = []Role{
	Builder,
	Reviewer,
	Security,
	Adversary,
	Planner,
	PlanReviewer,
	Sizer,
	Splitter,
	Publisher,
	Act,
	Writer,
}

// Reviews reports whether the role reviews a change. Every role of a user's own does.
func (r Role) Reviews() bool {
	return r == Reviewer || r == Security || r == Adversary || !slices.Contains(ShippedRoles, r)
}
