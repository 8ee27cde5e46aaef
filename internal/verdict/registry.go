package verdict

// CheckName names a check that a graph can use.
type CheckName string

// A check judges one condition. It passes only on evidence, never for want of it.
type check func(*facts, Use) answer

// lookup is the registry of checks. It returns nil for an unknown name.
func lookup(name CheckName) check {
	switch name {
	case "intact":
		return checkIntact
	case "target":
		return checkTarget
	case "extensions":
		return checkExtensions
	case "unsplit":
		return checkUnsplit
	case "policies":
		return checkPolicies
	case "continued":
		return checkContinued
	case "brief":
		return checkBrief
	case "rejection":
		return checkRejection
	case "replan":
		return checkReplan
	case "prerequisites":
		return checkPrerequisites
	case "attempt":
		return checkAttempt
	case "rebuild":
		return checkRebuild
	case "commit-only":
		return checkCommitOnly
	case "gates":
		return checkGates
	case "self-review":
		return checkSelfReview
	case "reviews":
		return checkReviews
	case "summary":
		return checkSummary
	case "findings":
		return checkFindings
	case "accept":
		return checkAccept
	case "selection":
		return checkSelection
	case "document":
		return checkDocument
	case "revised":
		return checkRevised
	case "approval":
		return checkApproval
	case "await-inner-loops":
		return checkInnerLoops
	case "tasks":
		return checkTasks
	case "notes":
		return checkNotes
	case "evidence":
		return checkEvidence
	}
	return nil
}
