package delegate

import (
	"fmt"
	"maps"

	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/output"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/roles"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// Assign gives a view its Assignment, if a manual role is next.
func Assign(v *load.View) error {
	name := manualRole(v)
	if name == "" {
		return nil
	}
	role, err := v.Loop.Project.Role(name)
	if err != nil {
		return err
	}
	offered, err := inputs(v, name, nil)
	if err != nil {
		return err
	}
	if name == record.Writer {
		maps.Copy(offered, writerInputs(v))
	}
	offered[roles.Diff] = roles.Input{Text: howToReadChange(v)}
	prompt, err := role.Prompt(record.Manual, offered)
	if err != nil {
		return err
	}
	claim := v.Snapshot.Command(fmt.Sprintf("complete --node %s --from FILE", v.Node()))
	if name == record.Builder {
		claim += " --agent"
	}
	v.Assignment = &output.Assignment{Role: name, Prompt: prompt, Schema: role.Schema(), Claim: claim}
	return nil
}

// manualRole returns the role whose work someone must do by hand next, or "".
func manualRole(v *load.View) record.Role {
	step := v.Step()
	switch {
	case step.Actor != verdict.Agent:
		return ""
	case len(step.Roles) > 0:
		return step.Roles[0]
	case v.Loop.Subject == verdict.OpenLoop:
		return record.Builder // A red gate names no role, and is the builder's to mend.
	}
	return ""
}

// howToReadChange stands in for the diff, which a manual role can get for itself.
func howToReadChange(v *load.View) string {
	l, item := v.Loop, v.Snapshot.Item
	if item == nil {
		return fmt.Sprintf("Read the change with: git diff %s %s -- :/ %s",
			l.MergeBase.ID, l.Branch.Tip.ID, phrase.ShellWord(":(top,exclude)"+l.Dir()))
	}
	var loops []record.LoopID
	for _, inner := range item.Loops {
		if !inner.Dropped() {
			loops = append(loops, inner.ID)
		}
	}
	return fmt.Sprintf("The change is these PR loops together: %v. %s show LOOP lists the files of each.",
		loops, l.Project.Program)
}
