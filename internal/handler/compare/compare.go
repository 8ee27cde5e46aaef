// Package compare has git show a change alone, or what changed since a decision on it.
package compare

import (
	"context"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/output"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/sign"
)

// Comparison is two trees for git to compare.
type Comparison struct {
	load.Sides
	// Since is set if From is what a decision was about.
	Since *load.Since
	// Notes say where the difference is not just what was asked for.
	Notes []string
	// asText has git show every file as text, whatever its attributes.
	asText bool
	// skipped are records that To still has, and that git is told to leave out.
	skipped []string
}

// Output returns the comparison for programs, with what git printed of it.
func (c *Comparison) Output(patch string) output.Diff {
	d := output.Diff{From: c.From, To: c.To, Files: append(record.Change{}, c.Change...), Patch: patch, Notes: c.Notes}
	if s := c.Since; s != nil {
		d.Since = &output.Since{
			Note: s.Decision.Note, Token: s.Decision.Token, Same: s.Same, Conflicts: s.Conflicts, Lost: s.Lost,
		}
	}
	return d
}

// Whole compares a change with what it is built on, for one run of git.
func Whole(ctx context.Context, l *load.Loop, git Git) (*Comparison, error) {
	direct, err := bySkipping(l, git)
	if err != nil {
		return nil, err
	}
	if direct != nil {
		return direct, direct.showRecords(l.Project)
	}
	sides, err := l.Sides(ctx)
	if err != nil {
		return nil, err
	}
	c := &Comparison{Sides: sides}
	return c, c.showRecords(l.Project)
}

// Since compares a change with what was last decided on under any of some names. With no such decision it is Whole.
func Since(ctx context.Context, l *load.Loop, names []string) (*Comparison, error) {
	v, err := l.Load(ctx)
	if err != nil {
		return nil, err
	}
	decision := v.LastDecision(func(d *record.Decision) bool {
		isBy := func(name string) bool { return strings.EqualFold(strings.TrimPrefix(name, "@"), d.By) }
		return slices.ContainsFunc(names, isBy)
	})
	if decision == nil {
		sides, err := v.Sides(ctx)
		if err != nil {
			return nil, err
		}
		c := &Comparison{Sides: sides, Notes: []string{undecided(v, names)}}
		return c, c.showRecords(l.Project)
	}
	since, err := v.SinceDecision(ctx, decision)
	if err != nil {
		return nil, err
	}
	c := &Comparison{Sides: since.Sides, Since: since, Notes: since.Caveats()}
	return c, c.showRecords(l.Project)
}

// undecided says that none of the names has decided, and how to compare with someone who has.
func undecided(v *load.View, names []string) string {
	who := "you"
	if len(names) > 0 {
		who = names[0]
	}
	note := "there is no decision by " + who + " on this change, so this is all of it"
	if other := v.LastDecision(func(*record.Decision) bool { return true }); other != nil {
		note += "; for what is new since the last one, pass --by " + phrase.ShellWord(other.By)
	}
	return note
}

// OwnNames lists the names under which the person at the keyboard decides: those of their
// keys among the signers, and their address in git. It asks for no passphrase.
func OwnNames(ctx context.Context, p *load.Project, ring sign.Keyring) []string {
	var names []string
	for _, signer := range p.Signers {
		if ring.Owns(sign.Key{Public: signer.Key}) {
			names = append(names, signer.Name)
		}
	}
	// Someone who only reads need not have told git who they are.
	if email, err := p.Repo.Identity(ctx); err == nil {
		names = append(names, email)
	}
	return names
}
