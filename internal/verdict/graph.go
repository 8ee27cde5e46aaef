package verdict

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// Graph is a loop's nodes and the edges between them.
type Graph struct {
	Name  record.GraphName `yaml:"name" json:"name"`
	Start record.NodeID    `yaml:"start" json:"start"`
	// Holds are checks that hold the loop at whichever node it is.
	Holds []Use `yaml:"holds" json:"holds"`
	// SkipSets name groups of skippable nodes.
	SkipSets map[string][]record.NodeID `yaml:"skip-sets" json:"skip_sets,omitempty"`
	Nodes    []Node                     `yaml:"nodes" json:"nodes"`
	Edges    []Edge                     `yaml:"edges" json:"edges"`
}

// Node is a place where a loop can stand. It is passed when all its checks pass.
type Node struct {
	ID     record.NodeID `yaml:"id" json:"id"`
	State  record.State  `yaml:"state" json:"state"`
	Checks []Use         `yaml:"checks" json:"checks,omitempty"`
	// Produces is the usual name of the document that is written here.
	Produces string `yaml:"produces" json:"produces,omitempty"`
	// Skippable lets a person declare the node away. Any other is required.
	Skippable bool `yaml:"skippable" json:"skippable"`
	// Optional passes with no document, unless a person chose the node.
	Optional bool `yaml:"optional" json:"optional,omitempty"`
}

// Use is a check from the registry, with its parameters.
type Use struct {
	Check CheckName `yaml:"check" json:"check"`
	// Role and Except select reviews: only this role's, or all but this role's.
	Role   record.Role `yaml:"role" json:"role,omitempty"`
	Except record.Role `yaml:"except" json:"except,omitempty"`
	// Approval is the node whose requests for changes come back to this one.
	Approval record.NodeID `yaml:"approval" json:"approval,omitempty"`
}

// Edge leads from a node on one outcome of its checks.
type Edge struct {
	From record.NodeID `yaml:"from" json:"from"`
	On   Outcome       `yaml:"on" json:"on"`
	To   record.NodeID `yaml:"to" json:"to"`
}

// Outcome chooses an edge.
type Outcome string

// The outcomes that checks name.
const (
	onPass         Outcome = "pass"
	onRejected     Outcome = "rejected"
	onDiscontinued Outcome = "discontinued"
	onNoChange     Outcome = "no-change"
	onRebuild      Outcome = "rebuild"
	onBudgetSpent  Outcome = "budget-spent"
)

// The nodes that callers name.
const (
	NodePlanning       record.NodeID = "planning"
	NodeBrainstorming  record.NodeID = "brainstorming"
	NodeImplementation record.NodeID = "implementation"
	NodeSelfReview     record.NodeID = "self-review"
	NodeApproval       record.NodeID = "pr-approval"
	NodeHumanApproval  record.NodeID = "human-approval"
	NodeEscalated      record.NodeID = "escalated"
	NodeComplete       record.NodeID = "complete"
)

var (
	//go:embed graphs/*.yaml
	graphFiles embed.FS
	graphs     sync.Map
)

// GraphOf returns a graph that ships in the binary. It is compiled on first use.
func GraphOf(name record.GraphName) *Graph {
	if g, ok := graphs.Load(name); ok {
		return g.(*Graph)
	}
	data, readErr := graphFiles.ReadFile("graphs/" + string(name) + ".yaml")
	g, err := compile(data)
	if err = errors.Join(readErr, err); err != nil {
		panic(fmt.Sprintf("built-in graph %s: %v", name, err))
	}
	graphs.Store(name, g)
	return g
}

func compile(data []byte) (*Graph, error) {
	g := &Graph{}
	dec := yaml.NewDecoder(bytes.NewReader(data))
	dec.KnownFields(true)
	if err := dec.Decode(g); err != nil {
		return nil, err
	}
	uses := slices.Clone(g.Holds)
	for i, n := range g.Nodes {
		if g.Node(n.ID) != &g.Nodes[i] || !slices.Contains(record.States, n.State) {
			return nil, fmt.Errorf("node %q is repeated or has an unknown state", n.ID)
		}
		if (len(n.Checks) > 0) != (g.follow(n.ID, onPass) != nil) {
			return nil, fmt.Errorf("node %q must have both checks and a pass edge, or neither", n.ID)
		}
		if slices.Contains(n.Checks, Use{Check: "document"}) != (record.DocumentNamed(n.Produces) != nil) {
			return nil, fmt.Errorf("node %q must both produce a known document and check it, or neither", n.ID)
		}
		uses = append(uses, n.Checks...)
	}
	for _, use := range uses {
		if lookup(use.Check) == nil {
			return nil, fmt.Errorf("unknown check %q", use.Check)
		}
		if n := g.Node(use.Approval); (use.Check == "revised") != (n != nil && n.Asks()) {
			return nil, fmt.Errorf("check %q names the wrong approval, %q", use.Check, use.Approval)
		}
	}
	for name, ids := range g.SkipSets {
		if slices.ContainsFunc(ids, func(id record.NodeID) bool { return g.Node(id) == nil || !g.Node(id).Skippable }) {
			return nil, fmt.Errorf("skip set %q holds a node that cannot be skipped", name)
		}
	}
	for _, e := range g.Edges {
		if to := g.Node(e.To); g.Node(e.From) == nil || to == nil || g.follow(e.From, e.On) != to {
			return nil, fmt.Errorf("edge %v names no node, or is repeated", e)
		}
		// Going back is not an edge: the records change, and the walk starts again.
		if g.index(e.To) <= g.index(e.From) {
			return nil, fmt.Errorf("edge %v leads backwards", e)
		}
	}
	if g.Node(g.Start) == nil {
		return nil, fmt.Errorf("start %q names no node", g.Start)
	}
	return g, nil
}

func (g *Graph) index(id record.NodeID) int {
	return slices.IndexFunc(g.Nodes, func(n Node) bool { return n.ID == id })
}

// Node returns a node, or nil.
func (g *Graph) Node(id record.NodeID) *Node {
	if i := g.index(id); i >= 0 {
		return &g.Nodes[i]
	}
	return nil
}

// NodeIDs lists the nodes in order.
func (g *Graph) NodeIDs() []record.NodeID {
	ids := make([]record.NodeID, len(g.Nodes))
	for i, n := range g.Nodes {
		ids[i] = n.ID
	}
	return ids
}

// Before reports whether node a comes before node b.
func (g *Graph) Before(a, b record.NodeID) bool { return g.index(a) < g.index(b) }

func (g *Graph) follow(from record.NodeID, on Outcome) *Node {
	for _, e := range g.Edges {
		if e.From == from && e.On == on {
			return g.Node(e.To)
		}
	}
	return nil
}

// Mermaid draws the graph.
func (g *Graph) Mermaid() string {
	var b strings.Builder
	b.WriteString("flowchart TD\n")
	for _, e := range g.Edges {
		label := "|" + string(e.On) + "|"
		if e.On == onPass {
			label = ""
		}
		fmt.Fprintf(&b, "  %s -->%s %s\n", e.From, label, e.To)
	}
	return b.String()
}
