package verdict

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// checkInnerLoops is the one seam between the graphs: it waits for the item's
// PR loops, and nothing in a PR loop reads the item's position.
func checkInnerLoops(f *facts, _ Use) answer {
	if len(f.Item.Ledger) == 0 {
		return answer{
			Status:  Held,
			Reason:  "this clone lacks the item's ledger, so its open loops cannot be known",
			Command: f.Program + " sync",
			Assignment: fmt.Sprintf(
				"Fetch the branch %s. If it was never pushed and is lost, %s start %s --item begins it again.",
				record.LedgerBranch, f.Program, f.ID),
		}
	}
	commits := make([]string, len(f.Item.Ledger))
	for i, id := range f.Item.Ledger {
		commits[i] = id.Short()
	}
	read := " (ledger " + phrase.List(commits) + ")"
	v := answer{
		Status:     Held,
		Actor:      Agent,
		Assignment: "Take each open loop to its accept, and report it with " + f.Program + " sync.",
		merge:      mergeAllowed,
	}
	var waits, forced []string
	loops := f.innerLoops()
	for _, l := range loops {
		switch l.Standing {
		case record.LoopOpen:
			waits = append(waits, fmt.Sprintf("%s is open", l.ID.Short()))
			if v.Command == "" && l.ID.OtherRepo() == "" {
				v.Command = f.Program + " next " + string(l.ID)
			}
		case record.LoopAbandoned:
			waits = append(waits, fmt.Sprintf("%s is abandoned", l.ID.Short()))
			v.Actor, v.Assignment = Human, "Reopen the abandoned loop, or release it if the item does not need it."
			v.Command = f.Program + " graph release " + string(l.ID) + " --reason WHY"
		case record.LoopForced:
			forced = append(forced, l.ID.Short())
		default:
		}
	}
	for _, repo := range f.Item.Repos() {
		if !slices.ContainsFunc(loops, func(l record.InnerLoop) bool {
			return l.Standing != record.LoopReleased &&
				strings.EqualFold(cmp.Or(l.ID.OtherRepo(), l.Repo, f.Item.Repo), repo)
		}) {
			waits = append(waits, repo+" has no PR loop")
			if len(waits) == 1 {
				v.Assignment = fmt.Sprintf("Begin a loop of %s in %s, and report it with %s sync.", f.ID, repo,
					f.Program)
			}
		}
	}
	switch {
	case len(waits) > 0:
		v.Reason = phrase.List(waits) + read
		return v
	case len(forced) > 0 && f.recomputing:
		return answer{Status: Held, Reason: phrase.List(forced) + " merged without being accepted" + read}
	}
	return answer{Status: Pass, Reason: "no PR loop is open" + read}
}

// checkNotes asks for the self-review of a whole work item, which no one builder's notes cover.
func checkNotes(f *facts, _ Use) answer {
	if a := f.current.Attempt; a != nil && strings.TrimSpace(a.Notes) != "" {
		return pass
	}
	v := f.toWrite(
		Waiting,
		"there is no self-review of this content",
		"Compare the PR loops, taken together, with the requirements and the design. Write down what you checked and what is left.",
	)
	if v.Status != Owed {
		v.Command = f.Command("complete --node " + string(f.node.ID) + " --from FILE")
	}
	return v
}

// checkEvidence is content with the gates' rows only if the testing plan promises nothing more.
func checkEvidence(f *facts, _ Use) answer {
	reason := "no gate passed"
	proven := slices.ContainsFunc(
		f.current.Gates.Rows,
		func(r record.GateResult) bool { return r.Result == record.Pass && r.ID != GateTogether },
	)
	if plan := f.Item.outline(record.FileTestingPlan); plan != nil && !f.skipped(record.FileTestingPlan) {
		if s := plan.Find(record.EvidencePlan); s == nil || !s.None {
			reason, proven = record.FileTestingPlan+" plans evidence", false
		}
	}
	if proven || len(f.Item.Evidence) > 0 {
		return pass
	}
	reason += ", and nothing is committed in " + record.DirEvidence + "/"
	return answer{
		Status:     Waiting,
		Reason:     reason,
		Actor:      Agent,
		Assignment: fmt.Sprintf("Commit the evidence to %s/%s/.", f.Dir(), record.DirEvidence),
	}
}

// GateTogether is the row that says whether a work item's PR loops could be verified as one tree.
const GateTogether record.GateID = "pr-loops"

// ItemOutcome returns the decision that stands on a finished work item, or nil.
func ItemOutcome(s *Snapshot) *record.Outcome {
	f := derive(s)
	if d := cmp.Or(f.discontinued(), f.objection(NodeHumanApproval), f.approval(NodeHumanApproval)); d != nil {
		return &record.Outcome{Token: d.Token, Note: d.Note, Comments: d.Comments}
	}
	return nil
}
