package driver

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/sign"
	"github.com/git-pdca/gh-pdca/internal/suggest"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// MaxReason bounds the reason of a decision.
const MaxReason = 16 << 10

// Person is whoever signs. Their key is unlocked when it is first needed, and once.
type Person struct {
	Keyring sign.Keyring
	key     *sign.Unlocked
}

// Close forgets the key.
func (p *Person) Close() error {
	if p.key == nil {
		return nil
	}
	return p.key.Close()
}

// Decide lets choose draft a decision about the loop as it stands, then signs
// and commits it. A nil draft means that there is nothing left to decide.
func (l *Loop) Decide(ctx context.Context, person *Person, choose func(*View) (*record.Decision, error)) (v *View, err error) {
	err = l.Drive(ctx, func() error {
		if v, err = l.Load(ctx); err != nil {
			return err
		}
		d, err := choose(v)
		if err != nil || d == nil {
			return err
		}
		if err := l.Sign(v, person, d); err != nil {
			return err
		}
		after, err := l.RecordDecision(ctx, v, d)
		if err != nil {
			return err
		}
		if v = after; d.Token == record.TokenAccept {
			return v.noteUncommitted(ctx)
		}
		return nil
	})
	return v, err
}

// noteUncommitted names the edits that the person has before their eyes, and has not accepted.
func (v *View) noteUncommitted(ctx context.Context) error {
	l := v.Loop
	if l.detached || l.Branch.Name != l.Repo.Branch {
		return nil
	}
	files, err := l.Repo.ChangedSince(ctx, l.Branch.Tip.ID)
	if len(files) > 0 {
		v.Notes = append(v.Notes, "your uncommitted edits are not part of what was accepted: "+verdict.List(files))
	}
	return err
}

// Sign chains a draft to the loop's last decision and signs it.
func (l *Loop) Sign(v *View, person *Person, d *record.Decision) error {
	if d.Reason = strings.ToValidUTF8(strings.TrimSpace(d.Reason), "\uFFFD"); len(d.Reason) > MaxReason {
		return fault.Usagef("the reason is longer than %d KiB", MaxReason>>10)
	}
	if person.key == nil {
		if len(l.Signers) == 0 {
			return fault.Heldf("%s lists no signer; add your key with git pdca signers add KEY.pub, and get that commit onto it", l.Default.Label())
		}
		key, err := person.Keyring.Unlock(l.Signers)
		if err != nil {
			return err
		}
		person.key = &key
	}
	_, d.Previous = v.Snapshot.Bundle.NextDecision(d.Kind)
	d.By, d.At = person.key.Name, now()
	return sign.Sign(person.key.Private, d)
}

// RecordDecision commits a signed decision, with the summary that reports it.
// The caller is inside Drive.
func (l *Loop) RecordDecision(ctx context.Context, v *View, d *record.Decision) (*View, error) {
	name, previous := v.Snapshot.Bundle.NextDecision(d.Kind)
	if err := l.Signers.Verify(d); err != nil {
		return nil, fault.Heldf("the decision does not count: %w", err)
	}
	if d.Loop != l.ID || d.Previous != previous {
		return nil, fault.Heldf("the decision does not follow the last one on %s; make it again", l.ID)
	}
	files := record.Files{}
	if err := files.Put(name, d); err != nil {
		return nil, err
	}
	if v.Node == verdict.NodeApproval || v.Node == verdict.NodeHumanApproval || v.State == record.Complete && !l.ID.IsItem() {
		s, b := *v.Snapshot, *v.Snapshot.Bundle
		s.Bundle, b.Decisions = &b, append(slices.Clone(b.Decisions), d)
		summary, err := summaryFiles(&s)
		if err != nil {
			return nil, err
		}
		maps.Copy(files, summary)
	}
	what := string(d.Token)
	if what == "" {
		what = "record a " + string(d.Kind)
	}
	return l.Record(ctx, v, what, files)
}

// Signoff drafts a sign-off. It returns nil if that decision already stands.
func (v *View) Signoff(token record.Token, reason string) (*record.Decision, error) {
	s := v.Snapshot
	if token != record.TokenAccept && strings.TrimSpace(reason) == "" {
		return nil, fault.Usagef("--%s needs --reason, which tells the next person why", token)
	}
	switch {
	case token == record.TokenDiscontinue && v.State == record.Discontinued, token == record.TokenAccept && v.Done(),
		token == record.TokenIterateDo && v.State == record.IterateDo && verdict.Rejected(s), token == record.TokenIteratePlan && v.State == record.IteratePlan:
		return nil, nil
	case v.State == record.Discontinued:
		return nil, fault.Heldf("%s was %s; begin a new loop", s.ID, v.Reason)
	case token == record.TokenAccept && !v.Acceptable():
		return nil, fault.Heldf("not accepted: %s", v.Reason)
	case token.Iterates() && v.Node == verdict.NodePlanning:
		return nil, fault.Heldf("there is nothing to send back: %s", v.Reason)
	}
	if v.Loop.IsItem() && token != record.TokenDiscontinue {
		return v.answer(token, reason)
	}
	d := verdict.Draft(record.KindSignoff, v.Position, s)
	if d.Token, d.Reason = token, reason; token == record.TokenAccept {
		d.Files = s.Change
	}
	return d, nil
}

// Clear drafts the clearance of findings and the waiver of gates, each named
// by its id. It returns nil if all of them are settled already.
func (v *View) Clear(names []string, reason string) (*record.Decision, error) {
	if strings.TrimSpace(reason) == "" {
		return nil, fault.Usagef("clearing needs --reason, which goes on the record")
	}
	d := verdict.Draft(record.KindClearance, v.Position, v.Snapshot)
	d.Reason = reason
	var known []string
	for _, f := range v.Findings {
		if known = append(known, string(f.ID)); f.Blocks() && slices.Contains(names, string(f.ID)) {
			d.Clears = append(d.Clears, f.ID)
		}
	}
	for _, row := range verdict.Waivable(v.Snapshot) {
		if known = append(known, string(row.ID)); slices.Contains(names, string(row.ID)) {
			d.Waives = append(d.Waives, row.ID)
		}
	}
	for _, waiver := range verdict.Summary(v.Snapshot).Waivers {
		known = append(known, string(waiver.Gate))
	}
	var errs []error
	for _, name := range names {
		if !slices.Contains(known, name) {
			errs = append(errs, fmt.Errorf("%q is neither a finding nor a red gate of this content%s", name, suggest.Hint(name, known)))
		}
	}
	if err := errors.Join(errs...); err != nil {
		return nil, fault.Usagef("%w", err)
	}
	if len(d.Clears)+len(d.Waives) == 0 {
		return nil, nil
	}
	return d, nil
}

// ClearAll drafts the clearance of every open finding. It waives no gate.
func (v *View) ClearAll(reason string) *record.Decision {
	d := verdict.Draft(record.KindClearance, v.Position, v.Snapshot)
	for _, f := range v.Open() {
		d.Clears = append(d.Clears, f.ID)
	}
	if d.Reason = reason; len(d.Clears) == 0 {
		return nil
	}
	return d
}
