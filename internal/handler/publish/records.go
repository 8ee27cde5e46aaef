package publish

import (
	"context"
	"fmt"

	"github.com/git-pdca/gh-pdca/internal/drive"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// MayPushRecords reports whether the pull request's own branch can take the
// loop's records: it has the bundle, it is ours, and no approval would be dismissed.
func MayPushRecords(v *load.View) bool {
	l, pull := v.Loop, v.Loop.Pull
	return l.ID != "" && !l.Landed() && pull.Open() && !pull.Described && !pull.FromFork() && !v.ApprovedOnForge()
}

// PushRecords puts what a detached loop recorded on its pull request's branch,
// as one commit, and returns it. It returns "" if there is nothing new, or if
// the branch has moved on.
func PushRecords(ctx context.Context, l *load.Loop) (record.ObjectID, error) {
	pull := l.Pull
	head, err := l.Repo.Commit(pull.Judged)
	if err != nil {
		return "", err
	}
	if head.Tree == l.Branch.Tip.Tree {
		return "", nil
	}
	message := drive.Message(l.Project, l.ID, "record what CI saw")
	c, err := l.Repo.WriteCommit(ctx, l.Branch.Tip.Tree, []record.ObjectID{head.ID}, message)
	if err != nil {
		return "", err
	}
	refused := l.Repo.PushRecords(ctx, gitstate.OriginName, c.ID, pull.Head.Branch)
	if refused == nil {
		return c.ID, nil
	}
	ref := gitstate.Heads + pull.Head.Branch
	now, err := l.Repo.RemoteRefs(ctx, gitstate.OriginName, ref)
	movedOn := err == nil && now[ref] != head.ID
	if movedOn {
		return "", nil
	}
	return "", fmt.Errorf("push the records to %s: %w", pull.Head.Branch, refused)

}
