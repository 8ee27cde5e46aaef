package record

import (
	"cmp"
	"strings"
)

// Words is the state as a person reads it. It fits after "the loop is".
func (s State) Words() string {
	switch s {
	case Unplanned:
		return "to be planned"
	case Planned:
		return "to be built"
	case Built:
		return "being checked"
	case AwaitingSignoff:
		return "awaiting sign-off"
	case IterateDo:
		return "sent back"
	case IteratePlan:
		return "sent back to plan"
	case Complete:
		return "accepted"
	default:
		return strings.ToLower(string(s))
	}
}

// Words is the node as a person reads it: the name of a step.
func (n NodeID) Words() string {
	names := map[NodeID]string{
		"planning": "brief", "implementation": "build", "verification": "gates", "self-review": "review",
		"critic-review": "critic", "security-review": "security", "reviewer-briefing": "summary",
		"pr-approval": "sign-off", "human-approval": "sign-off", "phase-selection": "phases", "brainstorming": "ideas",
		"requirements-definition": "requirements", "test-planning": "test plan", "tasks-breakdown": "tasks",
		"archive": "next attempt",
	}
	return cmp.Or(names[n], strings.ReplaceAll(string(n), "-", " "))
}

// Words is the element's name without its code, such as "Verification".
func (e Element) Words() string { return strings.TrimPrefix(e.Label(), string(e)+" ") }

// Words is the finding's text as a person reads it. The stored text, from which the id is made,
// begins a reviewer's verdict with a code: "C4 Verification FAIL: why" reads "Verification failed: why".
func (f Finding) Words() string {
	code, _, _ := strings.Cut(f.Text, " ")
	element := Element(code)
	verdict, labelled := strings.CutPrefix(f.Text, element.Label()+" ")
	if !labelled || element.Label() == code {
		return f.Text
	}
	if basis, ok := strings.CutPrefix(verdict, string(VerdictFail)+":"); ok {
		return element.Words() + " failed:" + basis
	}
	if basis, ok := strings.CutPrefix(verdict, string(VerdictNeedsHuman)+":"); ok {
		return element.Words() + " needs a person:" + basis
	}
	return f.Text
}
