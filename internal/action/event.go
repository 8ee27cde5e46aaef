package action

import (
	"fmt"
	"path"
	"strconv"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/forge/github"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/intake"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// event says only where to look. A verdict reads every fact afresh from GitHub,
// because runs are late, get dropped, and can be started by anyone.
type event struct {
	name string
	// number is the pull request, and commit the head, as far as the event knows them.
	number int
	commit record.ObjectID
	// reviewed is the pull request as a review found it.
	reviewed *forge.Pull
	// queue is the merge queue's branch whose tip is commit.
	queue string
	// run is the run that a workflow_run event follows.
	run *forge.Run
	// starting is set when that run has not ended.
	starting bool
	// recheckBy wrote `/pdca recheck`. It is the zero value for any other event.
	recheckBy forge.User
}

func (e event) isNone() bool { return e.number == 0 && e.commit == "" }

// sandboxed reports whether GitHub treats runs of an event as the pull
// request's own: with no secret and no write token for a fork, and its own cache.
func sandboxed(event string) bool {
	return event == "pull_request" || event == "pull_request_review" || event == "merge_group"
}

func parseEvent(repo forge.Repo, name string, data []byte) (event, error) {
	payload, err := github.ParsePayload(data)
	if err != nil {
		return event{}, fmt.Errorf("read the %s event: %w", name, err)
	}
	e := event{name: name}
	switch name {
	case "pull_request", "pull_request_review", "pull_request_target":
		e.number, e.commit = payload.Pull.Number, payload.Pull.Head.Commit
		if name == "pull_request_review" {
			e.reviewed = &payload.Pull
		}
	case "issue_comment":
		if payload.Issue.IsPull {
			e.number = payload.Issue.Number
		}
		if payload.Action == "created" && intake.AsksRecheck(payload.Comment.Body) {
			e.recheckBy = payload.Comment.User
		}
	case "push":
		e.commit = payload.Pushed
	case "merge_group":
		e.commit, e.queue = payload.QueueCommit, strings.TrimPrefix(payload.QueueRef, gitstate.Heads)
	case "workflow_run":
		// A held run is "requested" with its conclusion, and may never be told of again.
		e.starting = payload.Action != "completed" && payload.Run.Conclusion == forge.Unfinished
		e.commit, e.run = payload.Run.Commit, &payload.Run
		// A fork can give its branch a queue's name, but cannot start a merge_group run.
		if e.run.Event == "merge_group" && repo.Is(e.run.Repo.String()) {
			e.queue = e.run.Branch
		}
	default:
		return e, fault.Usagef("the Action does not handle the event %q; "+
			"see the workflows that git pdca init --action writes", name)
	}
	if e.queue != "" {
		if e.number, err = queuedPull(e.queue); err != nil {
			return event{}, err
		}
	}
	return e, nil
}

// queuedPull reads the number in a merge queue's branch, "gh-readonly-queue/<base>/pr-<number>-<commit>".
func queuedPull(branch string) (int, error) {
	digits, _, _ := strings.Cut(strings.TrimPrefix(path.Base(branch), "pr-"), "-")
	number, _ := strconv.Atoi(digits) // What is no number reads as 0.
	if number < 1 {
		return 0, fmt.Errorf("the merge queue's branch %q names no pull request", branch)
	}
	return number, nil
}
