package driver

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// Seal names the view's content in a command on GitHub.
func (v *View) Seal() record.Seal {
	return record.SealOf(v.Snapshot.ID, v.Snapshot.Target, v.sealed())
}

// AcceptedBy returns who accepted a PR loop that passes, or "".
func (v *View) AcceptedBy() string {
	if v.Snapshot.ID.IsItem() || !v.Done() {
		return ""
	}
	if outcome := verdict.Summary(v.Snapshot).Outcome; outcome != nil {
		return outcome.By
	}
	return ""
}

// SentBack reports whether a person has asked for changes to a PR loop's content.
func (v *View) SentBack() bool { return !v.Snapshot.ID.IsItem() && verdict.Rejected(v.Snapshot) }

// AcceptedStatus is the description of the status that the Action posts for an
// accept. It is also GitHub's record of what a review was of: see attester.vouched.
func AcceptedStatus(by string, seal record.Seal) string {
	return fmt.Sprintf("Accepted by %.80s: %s", by, seal)
}

// Attest reads the reviews and commands on the loop's pull request, and makes
// them the loop's Attested decisions. Nothing said after a merge counts.
func (l *Loop) Attest(ctx context.Context) error {
	pull := l.Pull
	reviews, err := pull.Hub.Reviews(ctx, pull.Number)
	if err != nil {
		return err
	}
	if pull.Conversation, err = l.Listen(ctx, pull.Hub, pull.Number, pull.Pull, reviews); err != nil {
		return err
	}
	if l.Attested, pull.Notes = nil, nil; l.ID == "" || l.Landed {
		return nil
	} else if l.IsItem() {
		return l.AskAboutItem(ctx)
	}
	v, err := l.Load(ctx)
	if err != nil {
		return err
	}
	a := attester{
		View:   v,
		shifts: sync.OnceValues(func() (forge.Shifts, error) { return pull.Hub.Shifts(ctx, pull.Number) }),
		runs:   sync.OnceValues(func() ([]forge.Run, error) { return pull.Hub.Runs(ctx, pull.Head.Branch) }),
	}
	for _, w := range pull.Words {
		d := &record.Decision{Header: record.Header{Format: record.Format}, Kind: record.KindSignoff, Token: w.Token, Loop: l.ID, Target: v.Snapshot.Target, Note: w.Note, URL: w.URL}
		if why, err := a.bind(ctx, w, d); err != nil {
			return err
		} else if why != "" {
			if !pull.spokeSince(w.Note) {
				pull.Notes = append(pull.Notes, why)
			}
			continue
		}
		if w.Token == "" {
			d.Kind = record.KindClearance
			for _, name := range w.Names {
				if slices.ContainsFunc(v.Snapshot.Gates, func(g verdict.Gate) bool { return string(g.ID) == name }) {
					d.Waives = append(d.Waives, record.GateID(name))
				} else {
					d.Clears = append(d.Clears, record.FindingID(name))
				}
			}
		}
		l.Attested = append(l.Attested, d)
	}
	pull.Notes = append(pull.Notes, pull.Ignored...)
	return nil
}

// attester works out which content each word was about.
type attester struct {
	*View
	shifts func() (forge.Shifts, error)
	runs   func() ([]forge.Run, error)
}

// bind sets what a decision judged, or says why the word is about nothing that
// we know. Where it cannot tell, a refusal is about today's content.
func (a attester) bind(ctx context.Context, w Word, d *record.Decision) (why string, err error) {
	d.Binding = a.Snapshot.Binding
	switch {
	case w.Token == record.TokenDiscontinue || w.Seal == a.Seal():
		return "", nil
	case w.Seal != "":
		return fmt.Sprintf("a command by %s names other content than this", w.By), nil
	case w.Commit == "" && !w.Grants():
		if w.Commit, err = a.headAt(w); err != nil {
			return "", err
		}
	}
	then, known, err := a.bindingAt(ctx, w.Commit)
	switch {
	case err != nil:
		return "", err
	case !known && w.Grants():
		return fmt.Sprintf("the approval by %s is of a commit that is gone, or that had no such loop", w.By), nil
	case known:
		d.Binding, d.Files = then.Binding, then.Files
	}
	if !w.Grants() && (!then.described || w.Token != record.TokenIteratePlan) {
		return "", nil
	}
	// A review names a commit, and neither its base nor the description.
	shifts, err := a.shifts()
	if err != nil {
		return "", err
	}
	edited, moved := then.described && !shifts.Description.Before(w.At), !shifts.Base.Before(w.At)
	if !w.Grants() {
		if edited {
			d.Brief = ""
		}
		return "", nil
	}
	if !edited && !moved {
		return "", nil
	}
	if vouched, err := a.vouched(ctx, w); err != nil || vouched {
		d.Binding, d.Files = a.Snapshot.Binding, nil
		return "", err
	}
	if edited {
		return fmt.Sprintf("the approval by %s is stale: the description changed since", w.By), nil
	}
	return fmt.Sprintf("the approval by %s is stale: the base was changed or rewritten since", w.By), nil
}

// headAt returns the head when a command was given, by GitHub's record of the
// runs that each push started, or "". Commits' own dates are the author's claim.
func (a attester) headAt(w Word) (record.ObjectID, error) {
	runs, err := a.runs()
	for _, run := range runs {
		if run.Event == forge.PullChanged && run.Repo == a.Loop.Pull.Head.Repo && !run.CreatedAt.After(w.At) {
			return run.Commit, nil
		}
	}
	return "", err
}

// judgedContent is a commit's change against today's base, and its brief.
type judgedContent struct {
	record.Binding
	Files record.Change
	// described is set when the brief was the description, which the commit does not fix.
	described bool
}

func (a attester) bindingAt(ctx context.Context, commit record.ObjectID) (_ judgedContent, known bool, err error) {
	l, s := a.Loop, a.Snapshot
	switch commit {
	case l.Pull.judged:
		return judgedContent{Binding: s.Binding, described: l.Pull.Described}, true, nil
	case "":
		return judgedContent{}, false, nil
	}
	tip, err := l.Repo.Resolve(string(commit))
	// After a force push only its id reaches it, and GitHub may have dropped it.
	if errors.Is(err, gitstate.ErrNotFound) && l.Repo.Fetch(ctx, gitstate.OriginName, string(commit)) == nil {
		tip, err = l.Repo.Resolve(string(commit))
	}
	var then *Loop
	if err == nil {
		then, err = l.LoopOn(ctx, gitstate.Branch{Tip: tip}, l.Onto)
	}
	if errors.Is(err, gitstate.ErrNotFound) || fault.KindOf(err) == fault.Held {
		return judgedContent{}, false, nil
	} else if err != nil {
		return judgedContent{}, false, err
	}
	diff, err := l.Repo.Diff(then.MergeBase.Tree, tip.Tree)
	if err != nil {
		return judgedContent{}, false, err
	}
	content := judgedContent{Files: diff.Without(l.scope())}
	content.Change = content.Files.Digest()
	brief, err := l.Repo.Lookup(tip.Tree, l.Dir()+"/"+record.FileBriefText)
	content.Brief = brief.ID
	req := PullRequest(l.Pull.Pull, "")
	// The description was the brief until `start --pr` committed it.
	if content.described = l.Pull.Described || brief.ID == "" && l.ID == req.ID; content.described {
		// One that is no brief now matches nothing.
		files, _, _ := req.Bundle(l.Onto.Name)
		content.Brief = gitstate.BlobID(files[record.FileBriefText])
	}
	return content, true, err
}

// vouched reports whether the Action, on the reviewed commit and after the
// review, found this very content accepted by this person. So an approval
// outlasts a restack, or an edit that was undone.
func (a attester) vouched(ctx context.Context, w Word) (bool, error) {
	statuses, err := a.Loop.Pull.Hub.Statuses(ctx, w.Commit)
	return slices.ContainsFunc(statuses, func(s forge.Status) bool {
		return strings.EqualFold(s.Context, forge.LoopContext) && s.State == forge.Success &&
			!s.CreatedAt.Before(w.At) && s.Description == AcceptedStatus(w.By, a.Seal())
	}), err
}
