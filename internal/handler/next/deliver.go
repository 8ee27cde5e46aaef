package next

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/git-pdca/gh-pdca/internal/atomicfile"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/output"
	"github.com/git-pdca/gh-pdca/internal/proc"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// A Channel hands an assignment to whoever does the work. The front end supplies it.
type Channel func(context.Context, output.Loop) error

// DeliveryEvent says what became of an assignment.
type DeliveryEvent string

// The events.
const (
	AssignmentDelivered DeliveryEvent = "graph.assignment_delivered"
	AssignmentFailed    DeliveryEvent = "graph.assignment_failed"
)

// Delivery is one line of events.jsonl, under the git directory.
type Delivery struct {
	Event DeliveryEvent `json:"event"`
	Loop  record.LoopID `json:"loop"`
	Node  record.NodeID `json:"node"`
	At    time.Time     `json:"at"`
	Error string        `json:"error,omitempty"`
}

// Deliver hands the view's assignment to a channel, if an agent is to act and
// was not told already. A delivery that fails is recorded and tried again next
// time; it is no error, and holds nothing. It returns nil if nothing was sent.
func Deliver(ctx context.Context, v *load.View, channel Channel) (*Delivery, error) {
	dir := v.Loop.Repo.StateDir()
	sent := filepath.Join(dir, "assigned", v.Loop.ID.Flat())
	if v.Step().Actor != verdict.Agent {
		// Entering the same node again is a new assignment.
		return nil, os.RemoveAll(sent)
	}
	r := v.Result()
	key := []byte(record.NewFields("assignment").Add(string(r.Node), r.Reason, r.Next.Assignment).Digest())
	if last, err := os.ReadFile(sent); bytes.Equal(last, key) || err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	d := &Delivery{Event: AssignmentDelivered, Loop: r.ID, Node: r.Node, At: record.Now()}
	if err := channel(ctx, r); err != nil {
		d.Event, d.Error, key = AssignmentFailed, err.Error(), nil
		v.Notes = append(v.Notes, fmt.Sprintf("%s: %v", AssignmentFailed, err))
	}
	if err := atomicfile.WritePrivate(sent, key); err != nil {
		return d, err
	}
	log, err := os.OpenFile(filepath.Join(dir, "events.jsonl"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return d, err
	}
	return d, errors.Join(json.NewEncoder(log).Encode(d), log.Close())
}

const assignTimeout = time.Minute

// CommandChannel is the policy's items.assign. The command gets the loop's JSON on standard input.
func CommandChannel(ctx context.Context, p *load.Project, r output.Loop) error {
	input, err := json.Marshal(r)
	if err != nil {
		return err
	}
	said := &head{}
	exit, err := proc.Supervise(ctx, proc.Job{
		Cmd: proc.Cmd{
			Argv: proc.Shell(p.Config.Items.Assign), Dir: p.Repo.Top, Stdin: bytes.NewReader(input),
			Env: append(proc.UntrustedEnv(), "PDCA_LOOP="+string(r.ID), "PDCA_NODE="+string(r.Node)),
		},
		Stdout: io.Discard, Stderr: said, Timeout: assignTimeout,
	})
	switch {
	case err != nil:
		return err
	case exit.TimedOut:
		return fmt.Errorf("items.assign ran past %v", assignTimeout)
	case exit.Code != 0:
		return errors.New(
			strings.TrimSuffix(fmt.Sprintf("items.assign exited %d: %s", exit.Code, bytes.TrimSpace(said.data)), ": "),
		)
	}
	return nil
}

// head keeps the start of what is written to it.
type head struct{ data []byte }

func (h *head) Write(p []byte) (int, error) {
	h.data = append(h.data, p[:min(len(p), 200-len(h.data))]...)
	return len(p), nil
}
