package hosted

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/render"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// failuresWhenCounted returns how the gates stood when the Action first counted a command, or nil if it has not.
// A command cannot name the failure that its author saw, so that moment stands for it. The ledger has it, or else
// the Action's comment. Either can only narrow a waiver this way, and never grant one.
func failuresWhenCounted(ctx context.Context, l *load.Loop, st verdict.Statement) ([]record.Failure, error) {
	rows, err := reportedRows(l, st)
	if err != nil {
		return nil, err
	}
	if rows != nil {
		var failures []record.Failure
		for _, row := range rows.Rows {
			failures = append(failures, row.Failure())
		}
		return failures, nil
	}
	ours, err := OurComment(ctx, l.Pull.Forge, l.Pull.Comments, l.Pull.Permissions)
	if err != nil {
		return nil, err
	}
	return waiversIn(ours)[st.URL], nil
}

// reportedRows returns the gates' rows in the Action's first report that has a command among its decisions, or nil.
func reportedRows(l *load.Loop, st verdict.Statement) (*record.Gates, error) {
	book, err := l.Project.Ledger()
	if err != nil {
		return nil, err
	}
	reports, err := book.Reports(l.ID)
	if err != nil {
		return nil, err
	}
	isCommand := func(d *record.Decision) bool { return d.URL == st.URL }
	for _, report := range reports {
		if report.Reporter == record.ByAction && slices.ContainsFunc(report.Attested, isCommand) {
			return book.Gates(report)
		}
	}
	return nil, nil
}

// waivers holds the failures that were waived, by the address of the comment that did so.
type waivers map[string][]record.Failure

// The waivers are a hidden line of our comment. It directly follows the marker, where no quoted text can stand.
const (
	waiversStart = "<!-- waivers: "
	waiversEnd   = " -->"
)

// waiversIn reads the waivers in our comment, which may be nil.
func waiversIn(ours *forge.Comment) waivers {
	if ours == nil {
		return nil
	}
	rest := strings.TrimSpace(strings.TrimPrefix(ours.Body, render.CommentMarker))
	rest, has := strings.CutPrefix(rest, waiversStart)
	if !has {
		return nil
	}
	text, _, _ := strings.Cut(rest, waiversEnd)
	var noted waivers
	_ = json.Unmarshal([]byte(text), &noted) // Only someone who can write, and so can waive anew, can damage it.
	return noted
}

// CommentHead returns the hidden lines that begin the Action's comment: the marker, and the failure that each waiver
// is for. It keeps what ours, the comment so far, has noted. gated is nil unless CI's own results are in it.
func CommentHead(ours *forge.Comment, gated *load.View) (string, error) {
	all := waivers{}
	if gated != nil {
		for _, d := range gated.Snapshot.Attested {
			if failures := verdict.Waived(gated.Snapshot, d); len(failures) > 0 {
				all[d.URL] = append(all[d.URL], failures...)
			}
		}
	}
	maps.Copy(all, waiversIn(ours))
	if len(all) == 0 {
		return render.CommentMarker + "\n", nil
	}
	text, err := json.Marshal(all) // It escapes ">", so nothing in it can end the hidden line.
	if err != nil {
		return "", fmt.Errorf("note the waivers: %w", err)
	}
	return render.CommentMarker + "\n" + waiversStart + string(text) + waiversEnd + "\n", nil
}
