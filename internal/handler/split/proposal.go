package split

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/atomicfile"
	"github.com/git-pdca/gh-pdca/internal/drive"
	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/handler/delegate"
	"github.com/git-pdca/gh-pdca/internal/intake"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/newloop"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/policy"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/render"
	"github.com/git-pdca/gh-pdca/internal/roles"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

const maxChildren = 20

// inheritedFields lists the fields that a child has from its parent unless it sets
// them. Those that measure size, or say when the work is done, are its own.
var inheritedFields = []record.Field{
	record.FieldKind,
	record.FieldModel,
	record.FieldExternal,
	record.FieldArtifact,
	record.FieldCommitOnly,
	record.FieldWorkItem,
	record.FieldTasks,
	record.FieldPreset,
	record.FieldTier,
	record.FieldContract,
}

// Child is one of the loops that a split makes.
type Child struct {
	ID        record.LoopID   `json:"id"`
	Branch    string          `json:"branch"`
	Defect    string          `json:"defect"`
	DependsOn []record.LoopID `json:"depends_on"`
	Ticket    string          `json:"ticket,omitempty"`
	Size      policy.Size     `json:"size"`

	brief *record.Brief
}

// proposal returns the proposal for today's brief that waits under the git
// directory, where a person can edit it. With none, the splitter drafts one.
func proposal(ctx context.Context, t *drive.Txn) (text []byte, file string, err error) {
	l, v := t.Loop, t.View
	file = filepath.Join(l.Repo.StateDir(), "splits", l.ID.Flat()+"-"+v.Snapshot.Binding.Brief.Short()+".md")
	if text, err = load.ReadLimited(file, record.MaxDocumentSize); !errors.Is(err, fs.ErrNotExist) {
		return text, file, err
	}
	if !v.RoleBinding(record.Splitter).Runner.Unattended() {
		if err := atomicfile.WritePrivate(file, render.SplitTemplate(l.ID)); err != nil {
			return nil, "", err
		}
		return nil, "", &fault.Error{
			Kind: fault.Waiting,
			Err:  fmt.Errorf("describe the children in %s, then run %s", file, v.Snapshot.Command("split")),
		}
	}
	size := v.Size()
	signals := fmt.Sprintf("The brief's band is %s: %s.",
		size.Band, cmp.Or(strings.Join(size.Reasons, "; "), "nothing in it shows size"))
	for _, f := range v.Open() {
		signals += "\n- " + render.Line(f.Text)
	}
	_, err = delegate.Ask(ctx, t, delegate.Question[roles.Split]{
		Role: record.Splitter, Inputs: roles.Inputs{roles.Signals: {Text: signals}},
		Check: func(a roles.Split) (err error) {
			if text, err = proposalText(l.ID, a); err == nil {
				_, err = children(v, text)
			}
			return err
		},
	})
	if err != nil {
		return nil, "", err
	}
	return text, file, atomicfile.WritePrivate(file, text)
}

// proposalText writes the splitter's answer as a person would have.
func proposalText(parent record.LoopID, a roles.Split) ([]byte, error) {
	text := fmt.Appendf(nil, "# Split of %s\n\n%s\n", parent, render.Markdown(render.Line(a.Rationale)))
	for _, c := range a.Children {
		fields, err := intake.Fill(
			nil,
			intake.Value{
				Field: record.FieldDefect,
				Text:  c.Defect,
			},
			intake.Value{Field: record.FieldSuccess, Text: c.SuccessCriterion},
			intake.Value{
				Field: record.FieldScope,
				Text:  c.Scope,
			},
			intake.Value{Field: record.FieldDependsOn, Text: render.Line(strings.Join(c.DependsOn, ", "))},
			intake.Value{Field: record.FieldConflictsWith, Text: render.Line(strings.Join(c.ConflictsWith, ", "))},
		)
		if err != nil {
			return nil, fmt.Errorf("child %s: %w", c.Name, err)
		}
		text = fmt.Appendf(text, "\n## %s\n\n%s", c.Name, fields)
	}
	return text, nil
}

// children turns a proposal into briefs, each after those that it depends on.
func children(v *load.View, proposal []byte) ([]*Child, error) {
	sections, err := intake.Proposal(proposal)
	if err != nil {
		return nil, err
	}
	if len(sections) > maxChildren {
		return nil, fault.Heldf("it proposes more than %d children; that much work is a work item", maxChildren)
	}
	// A sibling is named as if it were a loop of its own.
	siblings := map[record.LoopID]record.LoopID{}
	for _, section := range sections {
		named := record.LoopID(section.Name).PRLoop()
		id, err := record.ParseLoopID(childID(v.Loop.ID, section.Name))
		usable := err == nil && section.Name != "" && siblings[named] == "" && id != v.Loop.ID
		if !usable {
			return nil, fault.Heldf("%q cannot name a child; give each a short heading of its own, such as ## parser",
				section.Name)
		}
		siblings[named], siblings[id] = id, id
	}
	children := make([]*Child, len(sections))
	for i, section := range sections {
		if children[i], err = child(v, section, siblings); err != nil {
			return nil, fault.Heldf("child %s: %w", section.Name, err)
		}
	}
	return inOrder(children)
}

func childID(parent record.LoopID, name string) string {
	if parent == parent.Item().PRLoop() {
		return string(parent.Item()) + "/" + name
	}
	return string(parent) + "-" + name
}

// child makes one child's brief from its section of the proposal and from what it inherits.
func child(v *load.View, section intake.ChildBrief, siblings map[record.LoopID]record.LoopID) (*Child, error) {
	parent, text := v.Snapshot.Brief, section.Text
	own, err := intake.Brief(text, "")
	if err != nil {
		return nil, err
	}
	req := newloop.Request{ID: siblings[record.LoopID(section.Name).PRLoop()], BriefName: "its brief"}
	theirs := maps.Collect(links(parent))
	for field, ids := range links(own) {
		for i, id := range ids {
			if id == v.Loop.ID {
				return nil, fmt.Errorf("%q names the parent, which ends", field)
			}
			ids[i] = cmp.Or(siblings[id], id)
		}
		if text, err = intake.Replace(text, linkValue(field, slices.Concat(ids, theirs[field]))); err != nil {
			return nil, err
		}
	}
	for _, field := range inheritedFields {
		req.Values = append(req.Values, intake.Value{Field: field, Text: parent.Get(field)})
	}
	req.Brief = text
	_, brief, err := req.Bundle(parent.Get(record.FieldTarget))
	if err != nil {
		return nil, err
	}
	if missing := brief.Missing(); len(missing) > 0 {
		return nil, fmt.Errorf("it lacks %s", phrase.List(missing))
	}
	size := policy.Measure(&record.Bundle{Brief: brief, Lineage: childLineage(v)}, v.Loop.Project.Config.Policy.Sizing)
	return &Child{
		ID:        req.ID,
		Branch:    req.ID.Branch(),
		Defect:    brief.Get(record.FieldDefect),
		Ticket:    brief.Get(record.FieldTicket),
		DependsOn: append([]record.LoopID{}, verdict.Prerequisites(brief)...),
		Size:      size,
		brief:     brief,
	}, nil
}

// links yields the fields of a brief that name other loops.
func links(b *record.Brief) iter.Seq2[record.Field, []record.LoopID] {
	return func(yield func(record.Field, []record.LoopID) bool) {
		_ = yield(record.FieldDependsOn, b.DependsOn) && yield(record.FieldStacksOn, b.StacksOn) &&
			yield(record.FieldConflictsWith, b.ConflictsWith)
	}
}

func linkValue(field record.Field, ids []record.LoopID) intake.Value {
	var names []string
	for _, id := range ids {
		if !slices.Contains(names, string(id)) {
			names = append(names, string(id))
		}
	}
	return intake.Value{Field: field, Text: strings.Join(names, ", ")}
}

func lineage(v *load.View) record.Lineage {
	return *cmp.Or(v.Snapshot.Bundle.Lineage, &record.Lineage{})
}

func childLineage(v *load.View) *record.Lineage {
	return &record.Lineage{Parent: v.Loop.ID, Depth: lineage(v).Depth + 1}
}

// inOrder puts each child after the siblings that it depends on.
func inOrder(waiting []*Child) ([]*Child, error) {
	var ordered []*Child
	for len(waiting) > 0 {
		ready := slices.IndexFunc(waiting, func(c *Child) bool {
			return !slices.ContainsFunc(
				waiting,
				func(other *Child) bool { return slices.Contains(c.DependsOn, other.ID) },
			)
		})
		if ready < 0 {
			return nil, fault.Heldf(
				"there is a cycle among the dependencies of %s",
				phrase.List(record.ShortNames(childIDs(waiting))),
			)
		}
		ordered = append(ordered, waiting[ready])
		waiting = slices.Delete(waiting, ready, ready+1)
	}
	return ordered, nil
}

func childIDs(children []*Child) []record.LoopID {
	ids := make([]record.LoopID, len(children))
	for i, c := range children {
		ids[i] = c.ID
	}
	return ids
}
