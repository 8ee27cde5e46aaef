package delegate

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/gates"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/render"
	"github.com/git-pdca/gh-pdca/internal/roles"
)

// writerInputs tells the writer, bound or manual, what the item's node asks for.
func writerInputs(v *load.View) roles.Inputs {
	assignment := fmt.Sprintf("%s\n\nWhy: %s.", v.Step().Assignment, v.Reason())
	if kind := v.Snapshot.Item.Folder.Kind(v.Graph().Node(v.Node()).Produces); kind != nil {
		assignment += "\n\nThe template:\n\n" + string(render.DocumentTemplate(kind, v.Loop.ID))
	}
	inputs := roles.Inputs{roles.Assignment: {Text: assignment}}
	if v.Snapshot.Brief != nil {
		inputs[roles.Ticket] = roles.Input{Text: string(render.Brief(v.Snapshot.Brief))}
	}
	var feedback []string
	for i, d := range slices.Concat(v.Snapshot.Bundle.Decisions, v.Snapshot.Attested) {
		if d.Token.Iterates() && (d.URL != "" || v.Snapshot.Signed(i)) {
			feedback = append(feedback, d.By+" asked for changes: "+record.Gist(d.Reason, d.Comments))
			if len(d.Comments) > 0 {
				feedback = append(feedback, string(render.Comments(d.Comments)))
			}
		}
	}
	if len(feedback) > 0 {
		inputs[roles.Feedback] = roles.Input{Text: strings.Join(feedback, "\n\n")}
	}
	return inputs
}

// inputs is all that the loop can offer a role. Its manifest picks from them.
// The role's workspace has the lent files beside the branch's.
func inputs(v *load.View, role record.Role, lent record.Files) (roles.Inputs, error) {
	s, inputs := v.Snapshot, roles.Inputs{}
	if s.Brief != nil {
		text := render.AuthorBrief(s.Brief)
		if role == record.Builder {
			text = render.Brief(s.Brief)
		}
		inputs[roles.Brief] = roles.Input{Text: string(text), Files: record.Files{record.FileBriefText: text}}
	}
	if len(s.Bundle.Iterations) > 0 {
		inputs[roles.Feedback] = roles.Input{Text: string(render.CarryForward(s.Bundle.Iterations))}
	}
	if attempt := s.Current().Attempt; attempt != nil {
		inputs[roles.Notes] = roles.Input{Text: attempt.Notes}
	}
	var documentsErr, gatesErr error
	inputs[roles.Documents], documentsErr = documentsInput(v, lent)
	inputs[roles.Gates], gatesErr = gatesInput(v, role != record.Builder && v.RoleBinding(role).Runner.Unattended())
	return inputs, errors.Join(documentsErr, gatesErr)
}

// documentsInput names the work item's documents, which every workspace holds.
func documentsInput(v *load.View, lent record.Files) (roles.Input, error) {
	dir := v.Snapshot.ID.Item().Dir(v.Snapshot.Config.Project.Root)
	var files []string
	err := v.Loop.Repo.Walk(v.Loop.Tree(), dir, func(name string, e gitstate.Entry) bool {
		if path.Ext(name) == ".md" && !e.IsTree() && !record.IsRecordFile(name) {
			files = append(files, dir+"/"+name)
		}
		return false
	})
	if s := v.Snapshot; s.Item != nil {
		for _, name := range s.Item.Names() {
			files = append(files, s.PathOf(name))
		}
	}
	for file := range lent {
		if path.Dir(file) == dir || slices.Contains(record.FolderAround(file).Items(), v.Snapshot.ID.Item()) {
			files = append(files, file)
		}
	}
	slices.Sort(files)
	files = slices.Compact(files)
	if len(files) == 0 {
		return roles.Input{}, err
	}
	return roles.Input{Text: "This belongs to a work item. Read its documents:\n" + strings.Join(files, "\n")}, err
}

// gatesInput gives each gate's command and current result. It refers to a log only if it supplies it.
func gatesInput(v *load.View, withLogs bool) (roles.Input, error) {
	var text strings.Builder
	files := record.Files{}
	for _, g := range v.Snapshot.Gates {
		fmt.Fprintf(&text, "Gate %s (%s, gating: %t)\n  command: %s\n", g.ID, g.Tier.Label(), g.IsGating(), g.Cmd)
		row := v.Snapshot.Row(g)
		if row == nil {
			continue
		}
		fmt.Fprintf(&text, "  result: %s\n  evidence: %s\n", row.Result, row.Evidence)
		if !withLogs {
			continue
		}
		log, err := load.ReadLimited(gates.LogPath(v.Loop.Project.GateDir(), *row), record.MaxSize)
		if errors.Is(err, fs.ErrNotExist) {
			fmt.Fprintf(&text, "  This machine has no log of that run.\n%s\n", row.Tail)
			continue
		} else if err != nil {
			return roles.Input{}, err
		}
		name := "gate-logs/" + string(g.ID) + ".log"
		files[name] = log
		fmt.Fprintf(&text, "  log: %s/%s\n", roles.InputDir, name)
	}
	if len(v.Snapshot.Gates) == 0 {
		text.WriteString("This project has no gates, so nothing builds or tests the change for you.\n")
	}
	if setup := v.Snapshot.Config.Worktree.Setup; setup != "" && withLogs {
		fmt.Fprintf(&text, "To run a gate yourself, first prepare this checkout with: %s\n", setup)
	}
	return roles.Input{Text: text.String(), Files: files}, nil
}
