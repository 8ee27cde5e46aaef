package compare

import (
	"os"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// maxSkipped keeps a command line within every system's limit.
const maxSkipped = 100

// bySkipping compares a branch's own trees, and has git skip the records by their paths. That saves storing a tree
// without them. It returns nil where git could then show anything else than it would of such a tree.
func bySkipping(l *load.Loop, git Git) (*Comparison, error) {
	onBranch := l.Subject == verdict.NoLoop || l.Subject == verdict.OpenLoop
	if !onBranch || !git.takesOurPaths() {
		return nil, nil
	}
	from, to := l.MergeBase.Tree, l.Branch.Tip.Tree
	files, err := l.Repo.Diff(from, to)
	if err != nil {
		return nil, err
	}
	change := files.Without(l.Scope())
	if len(files)-len(change) > maxSkipped {
		return nil, nil
	}
	skipped, exact := pathsToSkip(files, change)
	if !exact {
		return nil, nil
	}
	return &Comparison{Sides: load.Sides{From: from, To: to, Change: change}, skipped: skipped}, nil
}

// pathsToSkip lists the files that are not part of the change. Git skips all that is below a path too,
// so the list is not exact if the change has a directory by one of those names.
func pathsToSkip(files, change record.Change) (paths []string, exact bool) {
	shown := make(map[record.FileChange]bool, len(change))
	for _, f := range change {
		shown[f] = true
	}
	for _, f := range files {
		if shown[f] {
			continue
		}
		dir := f.Path + "/"
		if slices.ContainsFunc(change, func(own record.FileChange) bool { return strings.HasPrefix(own.Path, dir) }) {
			return nil, false
		}
		paths = append(paths, f.Path)
	}
	return paths, true
}

// takesOurPaths reports whether this run only prints a patch, and reads paths as we write them.
// A program that asks for a Plain patch is told the trees too, so they must hold the change alone.
func (g Git) takesOurPaths() bool {
	isSet := func(mode string) bool { return os.Getenv("GIT_"+mode+"_PATHSPECS") != "" }
	return len(g.Args) == 0 && !g.Tool && !g.Plain &&
		!slices.ContainsFunc([]string{"LITERAL", "GLOB", "NOGLOB", "ICASE"}, isSet)
}
