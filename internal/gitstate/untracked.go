package gitstate

import (
	"context"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// maxPathArgs keeps a command line within every system's limit.
const maxPathArgs = 100

// spareUntracked refuses a change that would take the place of anything of which git has no copy.
// The merge itself would delete an ignored file, link or directory without a word.
func (m fileMover) spareUntracked(ctx context.Context, change record.Change) error {
	changed := make(map[string]record.FileChange, len(change))
	for _, f := range change {
		changed[f.Path] = f
	}
	obstacles := map[string]bool{}
	for _, f := range change {
		obstacle := m.obstacleTo(f)
		if obstacle == "" {
			continue
		}
		if changed[obstacle].OldMode == record.ModeSubmodule {
			return fault.Heldf("the new commit would overwrite the submodule %s; move it away", obstacle)
		}
		obstacles[obstacle] = true
	}
	for paths := range slices.Chunk(slices.Sorted(maps.Keys(obstacles)), maxPathArgs) {
		untracked, err := m.repo.Git.Fields(ctx, append([]string{"ls-files", "--others", "-z", "--"}, paths...)...)
		if err != nil {
			return err
		}
		for _, file := range untracked {
			if err := m.spare(ctx, file, changed[file]); err != nil {
				return err
			}
		}
	}
	return nil
}

// obstacleTo returns the path of what lies where a change puts a new file or one of its directories, or "".
func (m fileMover) obstacleTo(f record.FileChange) string {
	replacesSubmodule := f.OldMode == record.ModeSubmodule && f.NewMode != record.ModeSubmodule
	if f.New == "" || f.Old != "" && !replacesSubmodule {
		return ""
	}
	at := ""
	for name := range strings.SplitSeq(f.Path, "/") {
		at = path.Join(at, name)
		info, err := os.Lstat(m.repo.Path(at))
		switch {
		case err != nil:
			return "" // What cannot be seen is left to git.
		case at == f.Path && info.Mode().IsRegular() && m.keep(at):
			return ""
		case !info.IsDir():
			return at
		}
	}
	// A directory is there. A submodule moves into it, and a file removes it.
	inside, _ := os.ReadDir(m.repo.Path(at))
	if len(inside) == 0 || f.NewMode == record.ModeSubmodule {
		return ""
	}
	return at
}

// spare refuses to lose an untracked file, unless f, the change to its path if there is one, writes the same.
func (m fileMover) spare(ctx context.Context, file string, f record.FileChange) error {
	if f.New != "" {
		state, err := m.stateOf(ctx, f)
		if err != nil {
			return err
		}
		if state != different {
			return nil
		}
	}
	ignored, err := m.repo.Git.Output(ctx, "ls-files", "--others", "--ignored", "--exclude-standard", "--", file)
	if err != nil {
		return err
	}
	if ignored == "" {
		return editsInTheWay(file)
	}
	return fault.Heldf("%s is ignored here, and the new commit would overwrite it; move it away", file)
}
