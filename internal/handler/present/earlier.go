package present

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/diff"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/sheet"
)

// addEarlier tells a person what they last decided, and what has happened since.
func addEarlier(ctx context.Context, v *load.View, s *sheet.Sheet, person string, g guide) error {
	isOwn := func(d *record.Decision) bool {
		return person == "" || v.Snapshot.Config.Approval.SamePerson(d.By, person)
	}
	colleagues := v.LastDecision(func(d *record.Decision) bool { return d.Token.Iterates() && !isOwn(d) })
	if colleagues != nil {
		s.Notes = append(s.Notes,
			colleagues.By+" asked for changes: "+record.Gist(colleagues.Reason, colleagues.Comments))
	}
	d := v.LastDecision(isOwn)
	if d == nil {
		return nil
	}
	since, err := v.SinceDecision(ctx, d)
	if err != nil {
		return err
	}
	s.Earlier = &sheet.Earlier{Note: d.Note, Token: d.Token, Since: []sheet.File{}, Unknown: since.Unknown}
	if since.Unknown == "" {
		contents, err := readContents(ctx, v.Loop.Repo, since.Change)
		if err != nil {
			return err
		}
		s.Earlier.Since = g.arrange(diff.Compare(since.Change, contents))
		for _, caveat := range since.Caveats() {
			s.Notes = append(s.Notes, "since the last decision: "+caveat)
		}
	}
	t := tracker{repo: v.Loop.Repo, since: since, sheet: s}
	for _, c := range d.Comments {
		followed, err := t.follow(c)
		if err != nil {
			return fmt.Errorf("follow the comment on %s: %w", c.Where(), err)
		}
		s.Earlier.Comments = append(s.Earlier.Comments, followed)
	}
	return nil
}

// A tracker finds the versions of the files that earlier comments are on.
type tracker struct {
	repo  *gitstate.Repo
	since *load.Since
	sheet *sheet.Sheet
}

func (t tracker) follow(c record.Comment) (sheet.EarlierComment, error) {
	decided, path := t.decidedFile(c), t.pathNow(c)
	followed := sheet.EarlierComment{Comment: c}
	followed.Changed = t.since.Unknown != "" ||
		slices.ContainsFunc(t.sheet.Earlier.Since, func(f sheet.File) bool { return f.Path == path })
	today, err := t.repo.Lookup(t.since.To, path)
	if err != nil {
		return followed, err
	}
	if today.ID == "" || today.IsTree() {
		return followed, nil
	}
	followed.Now.Path = path
	if c.Line == 0 || today.Mode == record.ModeSubmodule {
		return followed, nil
	}
	// The file as it was decided on may be gone after a rebase. Its replay has the same lines in other places.
	replayed, err := t.repo.Lookup(t.since.From, cmp.Or(t.oldPath(path), path))
	if err != nil {
		return followed, err
	}
	if slices.Contains(t.since.Lost, c.Path) || t.since.Unknown != "" {
		replayed.ID = ""
	}
	var v versions
	if v.decided, err = t.firstText(decided.New, replayed.ID); err != nil {
		return followed, err
	}
	if v.base, err = t.firstText(decided.Old, t.baseBlob(c.Path)); err != nil {
		return followed, err
	}
	if v.today, err = t.firstText(today.ID); err != nil {
		return followed, err
	}
	if line, changed, found := v.follow(c); found {
		followed.Now.Line, followed.Changed = line, changed
	}
	return followed, nil
}

// decidedFile returns what the decision's change did to a comment's file, as far as the decision lists that.
func (t tracker) decidedFile(c record.Comment) record.FileChange {
	d := t.since.Decision
	i := slices.IndexFunc(d.Files, func(f record.FileChange) bool { return f.Path == c.Path })
	if i < 0 || d.Files.Digest() != d.Change {
		return record.FileChange{}
	}
	return d.Files[i]
}

// pathNow follows a comment's file through a rename: the change's own for a removed line, and any since.
func (t tracker) pathNow(c record.Comment) string {
	for _, f := range slices.Concat(t.sheet.Earlier.Since, t.sheet.Files) {
		if f.OldPath == c.Path {
			return f.Path
		}
	}
	return c.Path
}

// oldPath returns the name that a file had at the decision, if it has been renamed since.
func (t tracker) oldPath(path string) string {
	for _, f := range t.sheet.Earlier.Since {
		if f.Path == path {
			return f.OldPath
		}
	}
	return ""
}

// baseBlob returns a changed file as today's base has it.
func (t tracker) baseBlob(path string) record.ObjectID {
	for _, f := range t.sheet.Files {
		if cmp.Or(f.OldPath, f.Path) == path {
			return f.Old
		}
	}
	return ""
}

// firstText returns the first of some blobs that this clone has. It is empty if there is none, or that is too large.
func (t tracker) firstText(ids ...record.ObjectID) (string, error) {
	for _, id := range ids {
		if id == "" {
			continue
		}
		data, found, err := t.repo.FindBlob(id, diff.MaxFileSize)
		if err != nil {
			return "", err
		}
		if found && len(data) <= diff.MaxFileSize {
			return string(data), nil
		}
	}
	return "", nil
}
