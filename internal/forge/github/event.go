package github

import (
	"encoding/json"

	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// Payload is what GitHub tells a workflow of the event that started it.
// An event fills only its own fields.
type Payload struct {
	// Action is what happened, such as "completed".
	Action  string
	Pull    forge.Pull
	Issue   forge.Issue
	Comment forge.Comment
	// Run is the run that a workflow_run event follows.
	Run forge.Run
	// Pushed is the new tip of a push, and empty if the push deleted the branch.
	Pushed record.ObjectID
	// QueueRef is the ref that a merge queue made, and QueueCommit its tip.
	QueueRef    string
	QueueCommit record.ObjectID
}

// ParsePayload reads the JSON of an event.
func ParsePayload(data []byte) (*Payload, error) {
	var event struct {
		Action  string          `json:"action"`
		Pull    pullJSON        `json:"pull_request"`
		Issue   issueJSON       `json:"issue"`
		Comment commentJSON     `json:"comment"`
		Run     runJSON         `json:"workflow_run"`
		After   record.ObjectID `json:"after"`
		Deleted bool            `json:"deleted"`
		Group   struct {
			Ref    string          `json:"head_ref"`
			Commit record.ObjectID `json:"head_sha"`
		} `json:"merge_group"`
	}
	if err := json.Unmarshal(data, &event); err != nil {
		return nil, err
	}
	payload := &Payload{
		Action:      event.Action,
		Pull:        event.Pull.plain(),
		Issue:       event.Issue.plain(),
		Comment:     event.Comment.plain(),
		Run:         event.Run.plain(),
		QueueRef:    event.Group.Ref,
		QueueCommit: event.Group.Commit,
	}
	if !event.Deleted {
		payload.Pushed = event.After
	}
	return payload, nil
}
