package verdict

import (
	"fmt"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// Submission is what the Action knows of a pull request beside its loop.
type Submission struct {
	Pull *forge.Pull
	// IntoQueue says that its base is a merge queue's branch.
	IntoQueue bool
	// Unwatched says that the forge would tell us of no later edit or retarget.
	Unwatched bool
	// Gated says that CI's own gate results are in the snapshot, or that none are needed.
	Gated bool
}

// Required is the required check of a pull request. Only forge.Success lets it merge.
type Required struct {
	State  forge.State
	Reason string
	// AwaitsGates says that the verdict waits for CI's gate results.
	AwaitsGates bool
}

// RequiredOf returns the required check for v, which is the verdict of Merge on s.
func RequiredOf(v Verdict, s *Snapshot, sub Submission) Required {
	refuse := func(reason string) Required { return Required{State: forge.Failure, Reason: reason} }
	switch {
	case sub.IntoQueue:
		// Against the queue's branch, the queue's own commit would pass as an empty change.
		return refuse("a merge queue's branch takes no pull request")
	case v.Status() == Pass && !s.Enforced && sub.Pull.FromFork():
		return refuse("the default branch has no " + record.FileConfig + ", and a fork's own is not trusted")
	case sub.Pull.Open() && sub.Unwatched:
		return refuse("the last commit's message tells GitHub to skip workflows, so no later edit would be checked; " +
			"reword it, or push another")
	case v.Status() == Pass && sub.Gated:
		if by := v.AcceptedBy(s); by != "" {
			return Required{State: forge.Success, Reason: acceptedStatus(by, v.Seal(s))}
		}
		return Required{State: forge.Success, Reason: v.Reason()}
	case !sub.Gated && v.Status() != Held:
		return Required{State: forge.Pending, AwaitsGates: true}
	case v.Status() == Failed:
		return Required{State: forge.Errored, Reason: v.Reason()}
	case v.Status() == Waiting && !Rejected(s):
		return Required{State: forge.Pending, Reason: v.Reason()}
	}
	return refuse(v.Reason())
}

const (
	acceptedPrefix = "Accepted by "
	nameSeparator  = ", "
	// maxNames leaves room for the seal in the 140 characters of a status.
	maxNames = 80
)

// acceptedStatus describes the status of an accept. It is also the forge's
// record of what a review was of: see Witnessed.confirmed.
func acceptedStatus(by string, seal record.Seal) string {
	if len(by) > maxNames {
		by = strings.ToValidUTF8(by[:maxNames], "") + "…" // Half a name must not read as another's.
	}
	return fmt.Sprintf("%s%s: %s", acceptedPrefix, by, seal)
}

// statusNames reports whether the description is an acceptedStatus that names a person and a seal.
func statusNames(description, person string, seal record.Seal) bool {
	rest, accepted := strings.CutPrefix(description, acceptedPrefix)
	names, sealed := strings.CutSuffix(rest, ": "+string(seal))
	return accepted && sealed && slices.Contains(strings.Split(names, nameSeparator), person)
}

// InQueue returns the required check of a merge queue's commit, from that of its
// pull request, whose snapshot is head, and the rows of the gates on that commit.
// It passes if the pull request does, and no gate says anything worse than it did there.
// With no rows, head may be nil.
func (r Required) InQueue(head *Snapshot, rows []record.GateResult) Required {
	if r.State == forge.Pending {
		r.State = forge.Failure // Nobody decides on a commit in the queue.
	}
	if r.State != forge.Success || len(rows) == 0 {
		return r
	}
	atHead := head.Current().Gates
	for _, row := range rows {
		advisory := row.Result.Red() && !Stops(row)
		if row.Result == record.Pass || advisory {
			continue
		}
		// What a person waived or cleared on the head is no news here.
		if seen := atHead.Row(row.ID); seen == nil || seen.Result != row.Result {
			r.State = forge.Failure
			r.Reason = fmt.Sprintf("with the changes ahead of it, gate %s says %s: %s", row.ID, row.Result,
				row.Evidence)
		}
	}
	return r
}
