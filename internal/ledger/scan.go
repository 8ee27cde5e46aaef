package ledger

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// UnmergedLoop is what the ledger knows of a loop that was not merged: its first report and its last.
type UnmergedLoop struct{ First, Last *Report }

// Unmerged reads, in batches, the PR loops that have reports and no merge
// among them. They come in the order of their first reports.
func (l *Ledger) Unmerged() ([]UnmergedLoop, error) {
	byLoop := map[string][]reportDir{}
	// A report lies at <shard>/<item>/<flat id>/<report>. Only a PR loop's flat id has a "+".
	const reportDepth = 3
	err := l.walkAll(record.DirReports, func(file string, e gitstate.Entry) bool {
		loop, name := path.Split(file)
		if strings.Count(loop, "/") < reportDepth {
			return true
		}
		if key, ok := record.ParseReportKey(name); ok && strings.Contains(loop, "+") {
			byLoop[loop] = append(byLoop[loop], reportDir{ReportKey: key, tree: e.ID})
		}
		return false
	})
	if err != nil {
		return nil, err
	}
	var ends []reportDir
	for _, dirs := range byLoop {
		if !slices.ContainsFunc(dirs, reportDir.isMerge) {
			slices.SortStableFunc(dirs, compareAge)
			ends = append(ends, dirs[0], dirs[len(dirs)-1])
		}
	}
	reports, err := l.readAll(ends)
	if err != nil {
		return nil, err
	}
	var loops []UnmergedLoop
	for pair := range slices.Chunk(reports, 2) {
		loops = append(loops, UnmergedLoop{First: pair[0], Last: pair[1]})
	}
	slices.SortFunc(loops, func(a, b UnmergedLoop) int {
		return cmp.Or(a.First.At.Compare(b.First.At), cmp.Compare(a.First.Loop, b.First.Loop))
	})
	return loops, nil
}

func (l *Ledger) readAll(dirs []reportDir) ([]*Report, error) {
	reports, trees := make([]*Report, len(dirs)), make([]record.ObjectID, len(dirs))
	for i, dir := range dirs {
		reports[i], trees[i] = &Report{Tree: dir.tree}, dir.tree
	}
	var unreadable error
	err := l.repo.ReadEach(trees, record.FileReport, record.MaxSize, func(i int, data []byte) {
		if err := record.Decode(data, &reports[i].Report); err != nil {
			unreadable = fmt.Errorf("cannot read the report %s on %s: %w", dirs[i], record.LedgerBranch, err)
		}
	})
	return reports, cmp.Or(err, unreadable)
}

// Bundles reads the bundles of reports in one batch, without their Markdown.
func (l *Ledger) Bundles(reports []*Report) ([]record.Files, error) {
	trees, listings := make([]record.ObjectID, len(reports)), make([]gitstate.Listing, len(reports))
	for i, r := range reports {
		trees[i], listings[i] = r.Tree, gitstate.Listing{}
	}
	err := l.repo.WalkAll(trees, func(i int, name string, e gitstate.Entry) bool {
		if e.Mode == record.ModeFile && record.IsRecordFile(name) {
			listings[i][name] = e.ID
		}
		return record.IsRecordDir(name)
	})
	if err != nil {
		return nil, err
	}
	return l.repo.ReadAll(listings, func(_ int, name string) bool { return strings.HasSuffix(name, ".json") })
}

// Merged is the standing report of a merged loop, unread.
type Merged struct {
	Loop record.LoopID
	Tree record.ObjectID
}

// Merges lists the merged loops of this repository, by id.
func (l *Ledger) Merges() ([]Merged, error) {
	standing := map[record.LoopID]reportDir{}
	// A merge lies at <shard>/<flat id>@<report>.
	err := l.walkAll(record.DirMerged, func(file string, e gitstate.Entry) bool {
		_, name, inShard := strings.Cut(file, "/")
		if !inShard {
			return true
		}
		id, key, ok := parseMergeName(name)
		if !ok {
			return false
		}
		dir := reportDir{ReportKey: key, tree: e.ID}
		if other, seen := standing[id]; !seen || compareMerges(dir, other) < 0 {
			standing[id] = dir
		}
		return false
	})
	if err != nil {
		return nil, err
	}
	merges := make([]Merged, 0, len(standing))
	for _, id := range slices.Sorted(maps.Keys(standing)) {
		merges = append(merges, Merged{Loop: id, Tree: standing[id].tree})
	}
	return merges, nil
}

func parseMergeName(name string) (record.LoopID, record.ReportKey, bool) {
	flat, report, _ := strings.Cut(name, "@")
	id, err := record.ParseFlat(flat)
	if err != nil {
		return "", record.ReportKey{}, false
	}
	key, ok := record.ParseReportKey(report)
	return id, key, ok
}
