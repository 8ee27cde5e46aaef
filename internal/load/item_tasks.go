package load

import (
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/intake"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// readTaskWork reads which tasks each of an item's finished loops was begun for. It needs the item's outlines.
func readTaskWork(l *Loop, item *verdict.Item) error {
	outline := item.Documents[record.FileTasks].Outline
	if outline == nil {
		return nil
	}
	item.Work = map[record.LoopID]record.TaskWork{}
	for _, inner := range item.Loops {
		if inner.Dropped() || inner.Standing == record.LoopOpen {
			continue
		}
		brief, err := briefOf(l, inner.ID)
		if err != nil {
			return err
		}
		work := intake.TaskWork(outline, brief)
		// Another repository has no tasks.md to check --tasks against, so there the loop's name will do.
		number, named := strings.CutPrefix(path.Base(string(inner.ID)), "t")
		if named && len(work.Tasks) == 0 && inner.ID.OtherRepo() != "" {
			work.Tasks = []record.TaskID{record.TaskID(number)}
		}
		item.Work[inner.ID] = work
	}
	return nil
}

// briefOf returns the brief of one of an item's loops as the target has it, or else the ledger. It may be nil.
func briefOf(l *Loop, id record.LoopID) (*record.Brief, error) {
	data, err := l.Repo.ReadFile(l.Target.Tip.Tree, id.Dir(l.Project.Root())+"/"+record.FileBrief, record.MaxSize)
	if errors.Is(err, gitstate.ErrNotFound) {
		data, err = reportedBrief(l.Project, id)
	}
	if errors.Is(err, gitstate.ErrNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("read the brief of %s: %w", id.Short(), err)
	}
	// A brief that is damaged names no task, so its tasks stay open.
	return record.ParseBundle(record.Files{record.FileBrief: data}).Brief, nil
}

func reportedBrief(p *Project, id record.LoopID) ([]byte, error) {
	report, err := p.Standing(id)
	if err != nil {
		return nil, err
	}
	if report == nil {
		return nil, gitstate.ErrNotFound
	}
	return p.Repo.ReadFile(report.Tree, record.FileBrief, record.MaxSize)
}
