package gitstate

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/proc"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// Line lists tip's first-parent line, newest first, less the commits that base has.
// base may be empty. A limit above 0 keeps only so many.
func (g *Graph) Line(ctx context.Context, base, tip record.ObjectID, limit int) ([]record.ObjectID, error) {
	if line, short := g.shortLine(base, tip); short {
		if limit > 0 {
			line = line[:min(limit, len(line))]
		}
		ids := make([]record.ObjectID, len(line))
		for i, c := range line {
			ids[i] = c.ID
		}
		return ids, nil
	}
	args := append([]string{"rev-list", "--first-parent"}, revisions(base, tip)...)
	if limit > 0 {
		args = append(args, "--max-count="+strconv.Itoa(limit))
	}
	ids, err := g.git.Lines(ctx, append(args, "--")...)
	return objectIDs(ids), err
}

// longestLine is about how many commits can be read one by one in the time that it takes to start git.
const longestLine = 24

// shortLine returns the commits of a head, newest first, if it stands on the base in a short, straight line, as most
// changes do. That takes no process. For every other shape it reports false, and the caller asks git.
//
//	A---B  base
//	     \
//	      P---Q  head
func (g *Graph) shortLine(base, head record.ObjectID) ([]Commit, bool) {
	// In a shallow clone, a commit names parents that git does not follow.
	if base == "" || g.Shallow {
		return nil, false
	}
	var line []Commit
	for id := head; id != base; {
		c, err := g.store.Commit(id)
		if err != nil {
			return nil, false // Git will say what is wrong.
		}
		if len(c.Parents) != 1 || len(line) == longestLine {
			return nil, false
		}
		line, id = append(line, c), c.Parents[0]
	}
	return line, true
}

// LastTouching returns the newest commit of Line that changed a path, or "".
func (g *Graph) LastTouching(ctx context.Context, base, tip record.ObjectID, file string) (record.ObjectID, error) {
	args := append([]string{"rev-list", "--first-parent", "--max-count=1"}, revisions(base, tip)...)
	id, err := g.git.Line(ctx, append(args, "--", file)...)
	return record.ObjectID(id), err
}

func revisions(base, tip record.ObjectID) []string {
	if base == "" {
		return []string{string(tip)}
	}
	return []string{string(tip), "^" + string(base)}
}

// Step is a commit, with what it changes from its first parent. It has no author or message.
type Step struct {
	Commit
	Change record.Change
}

// Parent is the first parent, or "".
func (s Step) Parent() record.ObjectID {
	if len(s.Parents) == 0 {
		return ""
	}
	return s.Parents[0]
}

// IsMerge reports whether the commit has several parents.
func (s Step) IsMerge() bool { return len(s.Parents) > 1 }

// Log reads the steps of a Line from one git process, which works ahead of its reader.
type Log struct {
	pipe *proc.Pipe
	stop context.CancelFunc
	// header is that of the next step, once it has been read.
	header string
}

// Log starts to read the steps of Line. The caller closes it.
func (g *Graph) Log(ctx context.Context, base, tip record.ObjectID) (*Log, error) {
	// Each option that a user's config could change is given.
	args := append([]string{
		"-c", "log.showRoot=true", "-c", "core.deltaBaseCacheLimit=32m",
		"log", "--first-parent", "--diff-merges=first-parent", "--raw", "-z", "--no-abbrev", "--no-renames",
		"--no-relative", "--no-color", "--no-notes", "--no-show-signature", "--ignore-submodules=none",
		"--encoding=UTF-8", "--format=%H %T %P",
	}, revisions(base, tip)...)
	ctx, stop := context.WithCancel(ctx)
	pipe, err := proc.Start(ctx, g.git.Cmd(append(args, "--")...))
	if err != nil {
		stop()
		return nil, fmt.Errorf("git log: %w", err)
	}
	return &Log{pipe: pipe, stop: stop}, nil
}

// Next returns the next older step. After the last, it returns an error.
func (l *Log) Next() (Step, error) {
	var step Step
	if l.header == "" {
		header, err := l.field()
		if err != nil {
			return step, err
		}
		l.header = header
	}
	ids := objectIDs(strings.Fields(l.header))
	if len(ids) < 2 {
		return step, fmt.Errorf("git log printed %q", l.header)
	}
	step.ID, step.Tree, step.Parents, l.header = ids[0], ids[1], ids[2:], ""
	for l.header == "" {
		field, err := l.field()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return step, err
		}
		if !strings.HasPrefix(field, "\n:") && !strings.HasPrefix(field, ":") {
			l.header = field
			break
		}
		file, err := l.field()
		if err != nil {
			return step, err
		}
		step.Change = append(step.Change, parseRaw(field, file))
	}
	slices.SortFunc(step.Change, func(a, b record.FileChange) int { return strings.Compare(a.Path, b.Path) })
	return step, nil
}

// field reads up to a NUL. It gives io.EOF only if git has ended well, so that no step is cut short.
func (l *Log) field() (string, error) {
	if l.pipe == nil {
		return "", fmt.Errorf("git log: %w", io.EOF)
	}
	field, err := l.pipe.Out.ReadString(0)
	if err == nil {
		return field[:len(field)-1], nil
	}
	pipe := l.pipe
	l.pipe = nil
	if failure := pipe.Close(); failure != nil {
		err = failure
	}
	return "", fmt.Errorf("git log: %w", err)
}

// Close stops git, wherever it has got to.
func (l *Log) Close() {
	l.stop()
	if l.pipe != nil {
		_ = l.pipe.Close() // It was killed.
	}
}

// parseRaw reads a file of git's raw diff, given as ":<old mode> <new mode> <old id> <new id> <status>".
func parseRaw(line, file string) record.FileChange {
	about := strings.Fields(strings.TrimLeft(line, "\n:"))
	f, status := record.FileChange{Path: file}, about[4]
	if status != "A" {
		f.OldMode, f.Old = record.Mode(about[0]), record.ObjectID(about[2])
	}
	if status != "D" {
		f.NewMode, f.New = record.Mode(about[1]), record.ObjectID(about[3])
	}
	return f
}
