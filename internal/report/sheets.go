package report

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/diff"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/handler/present"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/render"
	"github.com/git-pdca/gh-pdca/internal/sheet"
	"github.com/git-pdca/gh-pdca/internal/sheetview"
)

// maxSheetBytes bounds one sheet's diffs before they are packed, so that no loop takes the room of all the others.
const maxSheetBytes = 4 << 20

// Sheet is what the page has of an open loop's sheet. If it is empty, there was no room for it.
type Sheet struct {
	// Data is a sheetview.Data.
	Data packed `json:"data,omitempty"`
	// LeftOut counts the text files whose lines Data lacks.
	LeftOut int `json:"left_out,omitempty"`
	// OnRequest says that the page's server has it.
	OnRequest bool `json:"on_request,omitempty"`
	// Failure says why the sheet could not be made.
	Failure string `json:"failure,omitempty"`
}

// sizes is a sheet in the two sizes that the page may have room for.
type sizes struct {
	Loop record.LoopID
	// Whole has the diffs, and Bare only the names of the files.
	Whole, Bare Sheet
}

// SheetOf returns one loop's sheet for a served page.
func SheetOf(ctx context.Context, v *load.View) (Sheet, error) {
	s, err := present.Sheet(ctx, v, present.Options{MaxBytes: maxSheetBytes})
	if err != nil {
		return Sheet{}, err
	}
	return packSheet(s)
}

// withSheets returns the loops that are open and can be read.
func withSheets(loops []*Loop) []*Loop {
	return slices.DeleteFunc(slices.Clone(loops), func(l *Loop) bool { return l.view == nil || l.rank() != 0 })
}

// readSheets makes the sheet of each open loop, in the order of the loops.
func readSheets(ctx context.Context, p *load.Project, loops []*Loop) ([]sizes, error) {
	open := withSheets(loops)
	cache, err := openSheetCache(ctx, p)
	if err != nil {
		return nil, err
	}
	all, err := load.InParallel(ctx, open, func(l *Loop) ([]sizes, error) {
		if key := sheetKey(l.view); cache.Has(key) {
			return []sizes{cache.Get(key)}, nil
		}
		made, err := makeSizes(ctx, l.view)
		if err != nil {
			// One loop that cannot be shown hides no other.
			failed := Sheet{Failure: render.Line(err.Error())}
			return []sizes{{Loop: l.ID, Whole: failed, Bare: failed}}, context.Cause(ctx)
		}
		return []sizes{made}, nil
	})
	if err != nil {
		return nil, err
	}
	keys := make([]string, len(open))
	for i, l := range open {
		keys[i] = sheetKey(l.view)
		// A failure may pass, so it is not kept.
		if !cache.Has(keys[i]) && all[i].Whole.Failure == "" {
			cache.Put(keys[i], all[i])
		}
	}
	cache.Save(keys...)
	return all, nil
}

// openSheetCache opens the cache under all that every sheet depends on.
func openSheetCache(ctx context.Context, p *load.Project) (*gitstate.Cache[sizes], error) {
	ledger, err := p.Ledger()
	if err != nil {
		return nil, err
	}
	fetched, err := p.FetchedKey(ctx)
	if err != nil {
		return nil, err
	}
	shared := []string{p.Program, string(p.PolicyTree), fmt.Sprint(ledger.Commits()), fetched}
	return gitstate.OpenCache[sizes](p.Repo, "sheets", shared...), nil
}

// sheetKey names what one loop's sheet depends on. A work item's also follows its PR loops, which the verdict covers.
func sheetKey(v *load.View) string {
	l := v.Loop
	key := record.NewFields("sheet").Add(string(l.ID), string(v.Shown()), v.Reason(), v.Snapshot.Command("signoff"))
	for _, b := range []gitstate.Branch{l.Branch, l.Onto, l.Target} {
		key = key.Add(b.Name, string(b.Tip.ID))
	}
	return string(record.AddList(record.AddList(key, l.Under), v.Notes).Digest())
}

func makeSizes(ctx context.Context, v *load.View) (sizes, error) {
	made := sizes{Loop: v.Loop.ID}
	s, err := present.Sheet(ctx, v, present.Options{MaxBytes: maxSheetBytes})
	if err != nil {
		return made, err
	}
	if made.Whole, err = packSheet(s); err != nil {
		return made, err
	}
	dropLines(s.Files)
	if s.Earlier != nil {
		dropLines(s.Earlier.Since)
	}
	made.Bare, err = packSheet(s)
	return made, err
}

func packSheet(s *sheet.Sheet) (made Sheet, err error) {
	for _, f := range s.Files {
		if f.Omitted == diff.TooLarge {
			made.LeftOut++
		}
	}
	made.Data, err = pack(sheetview.DataOf(s))
	return made, err
}

func dropLines(files []sheet.File) {
	for i := range files {
		if len(files[i].Hunks) > 0 {
			files[i].Hunks, files[i].Omitted = nil, diff.TooLarge
		}
	}
}

// roomForSheets is what the rest of the report leaves of the page's bound.
func (r *Report) roomForSheets() (int, error) {
	const (
		maxPage = 5_000_000
		// frame is ample for the page's markup, script and style.
		frame = 250_000
		// least is given even where the history alone is over the bound.
		least = 1_000_000
	)
	rest, err := json.Marshal(r)
	if err != nil {
		return 0, fmt.Errorf("measure the page's data: %w", err)
	}
	return max(maxPage-frame-len(rest), least), nil
}

// allot chooses a size for each sheet, within room. The queue is served first, in its order, and then the other loops.
// Within each of the two, every loop gets its brief and evidence before any gets its diff.
func allot(all []sizes, queue []record.LoopID, room int) map[record.LoopID]Sheet {
	const entry = 100 // What a sheet takes in the page besides its name and its data.
	chosen := make(map[record.LoopID]Sheet, len(all))
	var queued, others []sizes
	for _, s := range all {
		chosen[s.Loop], room = Sheet{}, room-entry-len(s.Loop)
		if slices.Contains(queue, s.Loop) {
			queued = append(queued, s)
		} else {
			others = append(others, s)
		}
	}
	slices.SortFunc(queued, func(a, b sizes) int { return slices.Index(queue, a.Loop) - slices.Index(queue, b.Loop) })
	offer := func(id record.LoopID, s Sheet) {
		if more := s.Data.size() - chosen[id].Data.size(); more <= max(room, 0) {
			chosen[id], room = s, room-more
		}
	}
	for _, group := range [][]sizes{queued, others} {
		for _, s := range group {
			offer(s.Loop, s.Bare)
		}
		for _, s := range group {
			offer(s.Loop, s.Whole)
		}
	}
	return chosen
}
