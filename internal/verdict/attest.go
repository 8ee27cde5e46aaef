package verdict

import (
	"fmt"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// Witnessed is a statement on a PR loop's pull request, with what git and the
// forge can tell of the moment at which it was made. Each fact costs a request,
// so the reader fills in only those that the Needs methods ask for, in their order.
type Witnessed struct {
	Statement
	// Then is the content that the pull request had. It is nil if that is not known.
	Then *Content
	// Shifts says when the description and the base last changed.
	Shifts *forge.Shifts
	// Statuses are those of the reviewed commit.
	Statuses []forge.Status
	// Failures say how the gates stood when CI first counted a clearance. They are nil until it has.
	Failures []record.Failure
}

// Content is a commit's change against today's base, and its brief.
type Content struct {
	record.Binding
	Files record.Change
	// Described is set when the brief was the description, which a commit does not fix.
	Described bool
}

// NeedsContent reports whether the statement leaves it to Then to say what it is about.
// A seal that no record explains may be that of the head of its time, before a replay.
func (w Witnessed) NeedsContent(s *Snapshot) bool {
	_, known := s.sealed(w.names)
	return w.Token != record.TokenDiscontinue && !known
}

func (st Statement) names(seal record.Seal) bool { return st.Seal == seal }

// NeedsShifts reports whether it matters what changed since, beside the head:
// a review names a commit, and neither its base nor the description.
func (w Witnessed) NeedsShifts() bool {
	return w.Then != nil && w.Seal == "" && (w.Grants() || w.Then.Described && w.Token == record.TokenIteratePlan)
}

// NeedsStatuses reports whether an approval is stale unless the Action has confirmed it.
func (w Witnessed) NeedsStatuses() bool {
	return w.Then != nil && w.Seal == "" && w.Grants() && (w.descriptionEdited() || w.baseMoved())
}

func (w Witnessed) descriptionEdited() bool {
	return w.Then.Described && (w.Shifts == nil || !w.Shifts.Description.Before(w.At))
}

func (w Witnessed) baseMoved() bool { return w.Shifts == nil || !w.Shifts.Base.Before(w.At) }

// Attest turns statements into a PR loop's Attested decisions. notes say why
// one decides nothing, unless its author has since made another.
func Attest(s *Snapshot, all []Witnessed) (attested []*record.Decision, notes []string) {
	for _, w := range all {
		d := w.decision(s, record.KindSignoff)
		if why := w.bind(s, d); why != "" {
			if !slices.ContainsFunc(all, func(later Witnessed) bool { return later.supersedes(w.Note) }) {
				notes = append(notes, why)
			}
			continue
		}
		if w.clears() {
			d.Kind = record.KindClearance
			settleNames(s, d, w.Names)
			d.Failures = failuresOf(d.Waives, w.Failures)
		}
		attested = append(attested, d)
	}
	return attested, notes
}

// decision returns the statement as a decision about today's content.
func (st Statement) decision(s *Snapshot, kind record.DecisionKind) *record.Decision {
	return &record.Decision{
		Header: record.Header{Format: record.Format}, Kind: kind, Token: st.Token,
		Loop: s.ID, Target: s.Target, Binding: s.Binding, Files: s.UnlistedFiles(), Note: st.Note, URL: st.URL,
		Comments: st.Comments,
	}
}

func (st Statement) namesOtherContent() string {
	return fmt.Sprintf("a command by %s names other content than this", st.By)
}

// bind sets the content that d judged, or says why the statement is about
// nothing that we know. Where it cannot tell, a refusal is about today's content.
func (w Witnessed) bind(s *Snapshot, d *record.Decision) (why string) {
	named, known := s.sealed(w.names)
	switch {
	case w.Token == record.TokenDiscontinue:
		return ""
	case known:
		rebind(d, named, nil)
		return ""
	case w.Seal != "" && (w.Then == nil || w.Seal != w.Then.seal(s)):
		return w.namesOtherContent()
	case w.Then == nil && w.Grants():
		return fmt.Sprintf("the approval by %s is of a commit that is gone, or that had no such loop", w.By)
	case w.Then == nil:
		return ""
	}
	confirmed, isConfirmed := s.sealed(w.confirmed)
	if isConfirmed {
		rebind(d, confirmed, nil)
		return ""
	}
	rebind(d, w.Then.Binding, w.Then.Files)
	switch {
	case !w.Grants():
		if w.NeedsShifts() && w.descriptionEdited() {
			d.Brief = "" // The brief that was sent back is gone.
		}
	case !w.NeedsStatuses() || w.confirmed(w.Then.seal(s)):
	case w.descriptionEdited():
		return fmt.Sprintf("the approval by %s is stale: the description changed since", w.By)
	default:
		return fmt.Sprintf("the approval by %s is stale: the base was changed or rewritten since", w.By)
	}
	return ""
}

// rebind makes a decision about today's content one about other content, unless that is the same.
func rebind(d *record.Decision, content record.Binding, files record.Change) {
	if content != d.Binding {
		d.Binding, d.Files = content, files
	}
}

func (c *Content) seal(s *Snapshot) record.Seal { return record.SealOf(s.ID, s.Target, c.Binding) }

// confirmed reports whether the Action, on the reviewed commit and after the
// review, found the content with this seal accepted by this person. So an approval
// outlasts a restack, or an edit that was undone.
func (w Witnessed) confirmed(seal record.Seal) bool {
	return slices.ContainsFunc(w.Statuses, func(status forge.Status) bool {
		return strings.EqualFold(status.Context, forge.LoopContext) && status.State == forge.Success &&
			!status.CreatedAt.Before(w.At) && statusNames(status.Description, w.By, seal)
	})
}
