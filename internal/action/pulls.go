package action

import (
	"context"
	"path"
	"slices"
	"strconv"

	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/forge/github"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// pullsAtHead returns the event's pull request first, and all others with the
// same head. A status belongs to a commit, so it must answer for each of them.
func (j *job) pullsAtHead(ctx context.Context) ([]*forge.Pull, error) {
	var pulls []*forge.Pull
	head := j.event.commit
	if j.event.number > 0 {
		pr, err := j.hub.Pull(ctx, j.event.number)
		if err != nil {
			return nil, err
		}
		pulls, head = append(pulls, pr), pr.Head.Commit
	}

	others, err := j.otherNumbersAt(ctx, head)
	if err != nil {
		return nil, err
	}
	for _, number := range others {
		pr, err := j.hub.Pull(ctx, number)
		if err != nil {
			return nil, err
		}
		if pr.Head.Commit == head && (pr.Open() || j.event.number == 0) {
			pulls = append(pulls, pr)
		}
	}
	if len(pulls) == 0 && j.event.run != nil {
		return j.endedPullOf(ctx, j.event.run)
	}
	return pulls, nil
}

// otherNumbersAt lists the pull requests whose ref is at a commit, newest first, but for
// the event's own. It asks git, because the API lists no fork's pull request by commit.
func (j *job) otherNumbersAt(ctx context.Context, head record.ObjectID) ([]int, error) {
	refs, err := j.repo.RemoteRefs(ctx, gitstate.OriginName, "refs/pull/*/head")
	if err != nil {
		return nil, err
	}
	var numbers []int
	for ref, commit := range refs {
		number, _ := strconv.Atoi(path.Base(path.Dir(ref)))
		// The pattern also matches the end of a branch's name.
		if ref == github.PullRef(number) && commit == head && number != j.event.number {
			numbers = append(numbers, number)
		}
	}
	slices.Sort(numbers)
	slices.Reverse(numbers)
	return numbers, nil
}

// endedPullOf returns the latest pull request from a run's branch, if that has ended.
// The run of a merge may be filed under another commit than the head.
func (j *job) endedPullOf(ctx context.Context, run *forge.Run) ([]*forge.Pull, error) {
	if run.Repo == (forge.Repo{}) {
		return nil, nil
	}
	listed, err := j.hub.PullsFrom(ctx, run.Repo.Owner, run.Branch)
	if err != nil {
		return nil, err
	}
	if len(listed) == 0 || listed[0].Open() {
		return nil, nil
	}
	pr, err := j.hub.Pull(ctx, listed[0].Number) // A listing does not say who merged.
	if err != nil {
		return nil, err
	}
	return []*forge.Pull{pr}, nil
}

// changed reports whether anything has happened to an open pull request since it was read.
func (j *job) changed(ctx context.Context, pulls []*forge.Pull) (bool, error) {
	for _, was := range pulls {
		if !was.Open() {
			continue
		}
		now, err := j.hub.Pull(ctx, was.Number)
		if err != nil {
			return false, err
		}
		if !now.UpdatedAt.Equal(was.UpdatedAt) {
			return true, nil
		}
	}
	return false, nil
}
