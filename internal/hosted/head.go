package hosted

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// pushRuns lists the runs that a pull request's pushes and edits started, newest first.
// They are the forge's record of which commit was its head, and when. Commits' own dates
// are only what their author says.
func pushRuns(ctx context.Context, pull *load.Pull) ([]forge.Run, error) {
	runs, err := pull.Forge.Runs(ctx, forge.RunFilter{Event: forge.PullChanged, Branch: pull.Head.Branch})
	return slices.DeleteFunc(runs, func(run forge.Run) bool { return run.Repo != pull.Head.Repo }), err
}

// commitOf returns the head that a statement was about, or "". A refusal that names none is about the
// head of its moment. So is a review whose commit came only later: GitHub moves a review to a new head
// that has the same patch.
//
//	A-------M     the heads; M merges the base in
//	    ^
//	    a review, which GitHub now says is of M
func (w witness) commitOf(st verdict.Statement) (record.ObjectID, error) {
	if st.Commit == "" && st.Seal == "" && st.Grants() {
		return "", nil
	}
	runs, err := w.runs()
	if errors.Is(err, forge.ErrForbidden) && (st.Commit != "" || st.Seal != "") {
		return st.Commit, nil // A token need not read runs to count reviews and seals.
	}
	if err != nil {
		return "", err
	}
	var (
		headThen  record.ObjectID
		cameLater bool
	)
	for _, run := range runs {
		switch {
		case run.CreatedAt.After(st.At):
			cameLater = cameLater || run.Commit == st.Commit
		case run.Commit == st.Commit:
			return st.Commit, nil
		default:
			headThen = cmp.Or(headThen, run.Commit)
		}
	}
	if headThen != "" && (st.Commit == "" || cameLater) {
		return headThen, nil
	}
	return st.Commit, nil
}
