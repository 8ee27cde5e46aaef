package verdict

import (
	"cmp"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// Standing says what answers for a commit on the target.
type Standing string

// The standings.
const (
	// Exempt needed no loop.
	Exempt Standing = "exempt"
	// Accepted is proved by the commits alone.
	Accepted Standing = "accepted"
	// Reported rests on an approval on the forge, which only the ledger vouches for.
	Reported Standing = "reported"
	// Uncovered needed a loop, and belongs to none.
	Uncovered Standing = "uncovered"
	// Forced belongs to a loop that was not accepted as it landed.
	Forced Standing = "forced"
)

// Standings lists them all. A commit that brings several landings has the last that any of them has.
var Standings = []Standing{Exempt, Accepted, Reported, Uncovered, Forced}

// Passes reports whether an audit lets a commit with this standing through.
func (s Standing) Passes() bool { return s == Exempt || s == Accepted || s == Reported }

// Outweighs reports whether s comes after other in Standings.
func (s Standing) Outweighs(other Standing) bool {
	return slices.Index(Standings, s) > slices.Index(Standings, other)
}

// Landing is the verdict on one change that came onto the target.
type Landing struct {
	Standing Standing
	// Loop is empty for a change that has none.
	Loop record.LoopID
	// By lists who accepted it.
	By []string
	// WaivedReviews lists the reviews that it was accepted without.
	WaivedReviews []record.ReviewWaiver
	// Reason says why it is exempt, uncovered or forced.
	Reason string
	// Reverts is the loop that the change undoes.
	Reverts record.LoopID
	// MovedTo is set if the change puts all the loops that it takes out into this one directory.
	// That undoes nothing if the directory becomes the root, which Moved decides.
	MovedTo string
	// RevertedBy is the later commit that took the loop out again, records and all.
	RevertedBy record.ObjectID
	// Excusable marks an uncovered change that `[exempt] commits` can answer for.
	Excusable bool

	// State and Node are where the loop stood as it landed. For a forced one,
	// NeverPassed is what it went past, and Next the command that it was waiting for.
	State       record.State
	Node        record.NodeID
	NeverPassed []record.Unpassed
	Next        string
}

// OfLanding judges a loop as it landed: by the walk that judges an open one.
// The snapshot has the change that really landed, and the policy and signers
// that the target had just before. It is Accepted or Forced.
func OfLanding(s *Snapshot) Landing {
	f := derive(s)
	p := f.stop()
	landing := Landing{Standing: Accepted, Loop: s.ID, State: p.State, Node: p.Node}
	if lineage := s.Bundle.Lineage; lineage != nil {
		landing.Reverts = lineage.Reverts
	}
	if p.Status == Pass {
		landing.WaivedReviews = f.waivedReviews()
		for _, d := range f.accepts() {
			landing.By = append(landing.By, d.By)
		}
		return landing
	}
	landing.Standing, landing.Next = Forced, nextStep(p, s).Command
	landing.Reason = cmp.Or(f.whyNotAccepted(p), p.Reason)
	for _, n := range f.nodes() {
		if n.Status != Pass {
			landing.NeverPassed = append(landing.NeverPassed, record.Unpassed{Node: n.Node, Reason: n.Reason})
		}
	}
	if len(landing.NeverPassed) == 0 {
		landing.NeverPassed = []record.Unpassed{{Node: p.Node, Reason: p.Reason}}
	}
	return landing
}

// whyNotAccepted explains an accept that is on record and does not hold, or returns "".
func (f *facts) whyNotAccepted(p position) string {
	if len(f.accepts()) > 0 {
		return ""
	}
	for _, d := range slices.Backward(f.decisions) {
		switch {
		case !d.accepts():
		case d.void != nil:
			return "the accept by " + d.By + " does not count: " + d.void.Error()
		default:
			return f.whatWentStale(p)
		}
	}
	return ""
}

// Vouched judges a landing that the commits alone do not prove, by the forge's
// report of its merge. The snapshot is as for OfLanding, but has the report's
// records and approvals. The report is evidence and no verdict: the walk must pass on it.
func Vouched(s *Snapshot, r *record.Report) Landing {
	landing := OfLanding(s)
	switch {
	case landing.Standing == Accepted && r.Accepted && !r.MergedLocally():
		landing.Standing = Reported
	case !r.Accepted:
		landing = landing.Overruled(r.Merge.Reason)
		landing.State, landing.Node, landing.NeverPassed = r.State, r.Node, r.Merge.NeverPassed
	case landing.Standing == Accepted:
		landing = landing.Overruled("only a note of a local merge says that it was accepted")
	}
	return landing
}

// Overruled returns a loop's landing as a force, for a reason that lies outside its records.
func (l Landing) Overruled(reason string) Landing {
	l.Standing, l.Reason, l.By = Forced, reason, nil
	if len(l.NeverPassed) == 0 {
		l.State, l.Node = record.AwaitingSignoff, NodeApproval
		l.NeverPassed = []record.Unpassed{{Node: NodeApproval, Reason: reason}}
	}
	return l
}

// AsLanded gives a snapshot the gates of its policy, each with the row that the
// loop recorded for it. A landing may sit on a newer base than the gates saw, so
// a row need not be about the tree that landed. It must be of the same command.
func (s *Snapshot) AsLanded() {
	checks := slices.Clone(s.Config.Gates.Checks)
	if s.Brief != nil && s.Brief.Acceptance != "" {
		checks = append(checks, config.NewGate(record.AcceptanceGate, s.Brief.Acceptance))
	}
	for _, check := range checks {
		g := Gate{Gate: check}
		if row := s.Bundle.Gates.Row(g.ID); row != nil && row.Cmd == g.Cmd {
			g.Digest, g.InputsDigest = row.Definition, row.Inputs
			if row.Inputs == "" {
				s.Tree = row.Tree
			}
		}
		s.Gates = append(s.Gates, g)
	}
}

// Loose is a change that landed with no PR loop.
type Loose struct {
	// Config is the policy that the target had just before.
	Config *config.Config
	Change record.Change
	// Exclusions are the files that gain only what `init` adds to keep the records from the project's tools.
	Exclusions []string
	// Item is the started work item among whose files the change begins, if there is one.
	Item record.LoopID
	// Folder is where that item's documents are.
	Folder record.Folder
	// Unfinished says that the target had no signers and no records yet, so that its set-up was still under way.
	Unfinished bool
	// FinishesSetUp says that whoever brought the policy has done nothing but set it up, up to and with this change.
	FinishesSetUp bool
}

// BesideExclusions returns the change without its Exclusions.
func (c Loose) BesideExclusions() record.Change {
	return slices.DeleteFunc(slices.Clone(c.Change), func(f record.FileChange) bool {
		return slices.Contains(c.Exclusions, f.Path)
	})
}

// OfLoose judges a change that landed with no PR loop. It is Exempt or Uncovered.
func OfLoose(c Loose) Landing {
	s := &Snapshot{Subject: NoLoop, Config: c.Config, Enforced: true, Bundle: &record.Bundle{}, Change: c.Change}
	switch {
	case len(c.Change) == 0:
		return Landing{Standing: Exempt, Reason: "it changes no file"}
	case c.Unfinished && enrolsOnly(c.BesideExclusions()):
		return Landing{Standing: Exempt, Reason: "it sets up the first signers"}
	case c.FinishesSetUp:
		return Landing{Standing: Exempt, Reason: "it finishes the set-up"}
	case c.Item != "" && onlyOfItem(c):
		return Landing{Standing: Exempt, Reason: "it holds only the documents and records of " + string(c.Item)}
	}
	if reason := exemption(s); reason != "" {
		return Landing{Standing: Exempt, Reason: reason}
	}
	landing := Landing{Standing: Uncovered, Reason: "no loop covers " + phrase.List(needingLoop(s))}
	landing.Excusable = isExcusable(c.BesideExclusions())
	if landing.Reverts, landing.MovedTo = takenOut(c.Change, c.Config.Project.Root); landing.Reverts != "" {
		landing.Reason = "it reverts " + landing.Reverts.Short() + ", and has no loop of its own"
	}
	return landing
}

// enrolsOnly reports whether a change adds the list of signers, and nothing that `init` does not write.
func enrolsOnly(change record.Change) bool {
	return slices.Contains(change.Paths(), record.FileSigners) && OnlySetsUp(change)
}

// onlyOfItem reports whether a change holds only a work item's documents and records, and keeps its decisions.
func onlyOfItem(c Loose) bool {
	dir := c.Item.Dir(c.Config.Project.Root) + "/"
	return !slices.ContainsFunc(c.Change, func(f record.FileChange) bool {
		name, inside := strings.CutPrefix(f.Path, dir)
		own := inside && (record.IsItemFile(name) || record.IsRecordFile(name)) || c.Folder.Has(f.Path)
		losesDecision := f.Old != "" && under(name, record.DirDecisions)
		return !own || losesDecision || f.New != "" && f.NewMode != record.ModeFile
	})
}

// OfJoin judges a merge for what it does itself, apart from the landings that it brings.
// edited lists the files that it leaves otherwise than a merge with no conflict would.
func OfJoin(edited []string) Landing {
	if len(edited) == 0 {
		return Landing{Standing: Exempt, Reason: "it merges, and changes nothing itself"}
	}
	return Landing{Standing: Uncovered, Reason: "the merge itself changes " + phrase.List(edited)}
}
