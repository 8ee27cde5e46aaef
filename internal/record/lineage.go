package record

// Lineage says how a loop relates to other loops.
type Lineage struct {
	Header
	// Parent is the loop that was split to make this one.
	Parent LoopID `json:"parent,omitempty"`
	// Children are the loops that this one was split into.
	Children []LoopID `json:"children,omitempty"`
	// Depth counts the splits above this loop.
	Depth int `json:"depth,omitempty"`
	// Reverts is the landed loop that this one undoes.
	Reverts LoopID `json:"reverts,omitempty"`
}

// Validate implements Record.
func (l *Lineage) Validate() error {
	for _, id := range append([]LoopID{l.Parent, l.Reverts}, l.Children...) {
		if id == "" {
			continue
		}
		if _, err := ParseLoopID(string(id)); err != nil {
			return err
		}
	}
	return nil
}

// SplitInto returns the children. A nil Lineage has none.
func (l *Lineage) SplitInto() []LoopID {
	if l == nil {
		return nil
	}
	return l.Children
}

// SplitFrom returns the parent. A nil Lineage has none.
func (l *Lineage) SplitFrom() LoopID {
	if l == nil {
		return ""
	}
	return l.Parent
}
