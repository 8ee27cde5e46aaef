package verdict

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/intake"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// Thread is what people wrote on one issue or pull request.
type Thread struct {
	// Author opened the pull request. It is empty for an issue.
	Author string
	// MergedAt is zero unless the pull request was merged.
	MergedAt time.Time
	// Reviews and Comments are oldest first, and Comments has none of our own.
	Reviews  []forge.Review
	Comments []forge.Comment
	// LineComments are those on the diff, oldest first. They are read only if NeedsLineComments says so.
	LineComments []forge.ReviewComment
	// Permissions answers for each of Speakers.
	Permissions map[string]Permission
}

// Permission is what the forge says that a person may do in the repository.
type Permission int

// The permissions.
const (
	// Undisclosed means that the forge would not say: it tells only writers who else can write.
	Undisclosed Permission = iota
	CannotWrite
	CanWrite
)

// Statement is a review or a command, by someone who may decide.
type Statement struct {
	// Token is empty for a clearance, which has Names: findings and gates.
	Token record.Token
	Names []string
	record.Note
	// Comments are those of a review that requests changes.
	Comments []record.Comment
	URL      string
	// Commit is what a review was of, and Seal what a command named. A refusal may have neither.
	Commit record.ObjectID
	Seal   record.Seal
}

// Grants reports whether the statement lets a change through, and does not stop it.
func (st Statement) Grants() bool { return st.Token == record.TokenAccept || st.clears() }

func (st Statement) clears() bool { return st.Token == "" && len(st.Names) > 0 }

// candidate is a review or a command whose author is yet to be checked.
type candidate struct {
	Statement
	// form is "review" or "command".
	form string
	// flaw says why it would decide nothing, whoever wrote it.
	flaw error
}

// Speakers lists those whose permission Statements needs. With a list of approvers, it needs nobody's.
func (t Thread) Speakers(rules config.GitHub) []string {
	if len(rules.Approvers) > 0 {
		return nil
	}
	var logins []string
	for _, c := range t.candidates() {
		if !slices.Contains(logins, c.By) {
			logins = append(logins, c.By)
		}
	}
	return logins
}

// Statements returns the reviews and commands that count, oldest first. ignored
// says why each of the others does not, unless its author has since made one that does.
func (t Thread) Statements(rules config.GitHub) (counted []Statement, ignored []string) {
	var refused []record.Note
	for _, c := range t.candidates() {
		if why := t.whyIgnored(c, rules); why != "" {
			reason := fmt.Sprintf("a %s by %s does not count: %s", c.form, c.By, why)
			refused = append(refused, record.Note{By: c.By, At: c.At, Reason: reason})
			continue
		}
		if len(c.Reason) > record.MaxReason {
			c.Reason = strings.ToValidUTF8(c.Reason[:record.MaxReason], "")
		}
		counted = append(counted, c.Statement)
	}
	slices.SortStableFunc(counted, func(a, b Statement) int { return a.At.Compare(b.At) })
	for _, note := range refused {
		superseded := slices.ContainsFunc(counted, func(st Statement) bool { return st.supersedes(note) })
		if !superseded && !slices.Contains(ignored, note.Reason) {
			ignored = append(ignored, note.Reason)
		}
	}
	return counted, ignored
}

// supersedes reports whether the statement is a later one by the same person.
func (st Statement) supersedes(earlier record.Note) bool {
	return st.By == earlier.By && st.At.After(earlier.At)
}

// candidates lists people's standing reviews and their commands. Nothing said after a merge counts.
func (t Thread) candidates() []candidate {
	var all []candidate
	for _, r := range t.standingReviews() {
		note := record.Note{By: r.User.Login, At: r.SubmittedAt, Reason: r.Body}
		st := Statement{Token: record.TokenAccept, Note: note, URL: r.URL, Commit: r.Commit}
		if r.State == forge.ChangesRequested {
			st.Token, st.Comments = record.TokenIterateDo, t.commentsOf(r)
		}
		all = append(all, candidate{Statement: st, form: "review"})
	}
	for _, comment := range t.Comments {
		if !comment.User.IsPerson() || t.afterMerge(comment.CreatedAt) {
			continue
		}
		for _, cmd := range intake.Commands(comment.Body) {
			note := record.Note{By: comment.User.Login, At: comment.CreatedAt, Reason: cmd.Reason}
			st := Statement{Token: cmd.Token, Names: cmd.Names, Note: note, URL: comment.URL, Seal: cmd.Seal}
			// Anyone who can write can edit another's comment, and it keeps its author.
			if cmd.Err == nil && st.Grants() && comment.UpdatedAt.After(comment.CreatedAt) {
				cmd.Err = errors.New("the comment was edited; post it anew")
			}
			all = append(all, candidate{Statement: st, form: "command", flaw: cmd.Err})
		}
	}
	return all
}

func (t Thread) afterMerge(at time.Time) bool { return !t.MergedAt.IsZero() && at.After(t.MergedAt) }

// standingReviews returns each person's last review that decided, unless it was dismissed.
func (t Thread) standingReviews() []forge.Review {
	var standing []forge.Review
	seen := map[string]bool{}
	for _, r := range slices.Backward(t.Reviews) {
		decided := r.State == forge.Approved || r.State == forge.ChangesRequested
		if t.afterMerge(r.SubmittedAt) || !decided && r.State != forge.Dismissed {
			continue
		}
		if decided && r.User.IsPerson() && !seen[r.User.Login] {
			standing = append(standing, r)
		}
		seen[r.User.Login] = true
	}
	slices.Reverse(standing)
	return standing
}

// whyIgnored says why a candidate decides nothing, or returns "" if it counts.
func (t Thread) whyIgnored(c candidate, rules config.GitHub) string {
	permission := t.Permissions[c.By]
	switch {
	case len(rules.Approvers) > 0:
		if !rules.Lists(c.By) {
			return "they are not among github.approvers"
		}
	case permission == Undisclosed && !c.Token.Refuses():
		return "GitHub does not tell this token who has write permission"
	case permission == Undisclosed:
		return "" // Unknown is not pass, so a refusal counts.
	case permission == CannotWrite:
		return "they have no write permission"
	}
	if c.flaw != nil {
		return c.flaw.Error()
	}
	if c.Grants() && !rules.SelfAccept && strings.EqualFold(c.By, t.Author) {
		return "github.self_accept forbids accepting one's own change"
	}
	return ""
}
