package record

import "time"

// State is where a loop stands.
type State string

// The states of a loop.
const (
	Unplanned       State = "UNPLANNED"
	Resolved        State = "RESOLVED"
	Planned         State = "PLANNED"
	Built           State = "BUILT"
	Checked         State = "CHECKED"
	AwaitingSignoff State = "AWAITING_SIGNOFF"
	IterateDo       State = "ITERATE_DO"
	IteratePlan     State = "ITERATE_PLAN"
	Discontinued    State = "DISCONTINUED"
	Complete        State = "COMPLETE"
)

// States lists every State.
var States = []State{
	Unplanned,
	Resolved,
	Planned,
	Built,
	Checked,
	AwaitingSignoff,
	IterateDo,
	IteratePlan,
	Discontinued,
	Complete,
}

// GraphName names a graph that ships in the binary.
type GraphName string

// The graphs.
const (
	PRLoop       GraphName = "pdlc-pr-loop"
	WorkItemLoop GraphName = "pdlc-work-item-loop"
)

// NodeID names a node of a graph.
type NodeID string

// GraphState marks a loop as started. Only its existence decides anything.
type GraphState struct {
	Header
	Loop    LoopID    `json:"loop"`
	Graph   GraphName `json:"graph"`
	Started time.Time `json:"started"`
}

// Validate implements Record.
func (g *GraphState) Validate() error { return oneOf("graph", g.Graph, PRLoop, WorkItemLoop) }
