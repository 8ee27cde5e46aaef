package objects

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/git-pdca/gh-pdca/internal/gitstate/gitcmd"
	"github.com/git-pdca/gh-pdca/internal/proc"
	"github.com/git-pdca/gh-pdca/internal/record"
)

const (
	// maxProcesses bounds the git processes that read objects.
	maxProcesses = 4
	// busy is how many objects a command reads before a second process pays for its start.
	busy = 256
	// maxSkipped is how much of an object past its limit is read and dropped. Beyond that, a new process is quicker.
	maxSkipped = 4 << 20
)

// Reader reads the object database through `git cat-file`. One process serves
// most commands; a listing that keeps it busy gets one for each core.
type Reader struct {
	git  gitcmd.Git
	idle chan *process
	// spare holds those that have not been started.
	spare chan *process
	asked atomic.Int64
}

// process is one `git cat-file`. Whoever took it from a channel has it to themselves.
type process struct {
	// pipe is nil unless the process is running.
	pipe *proc.Pipe
	// broken is why the process can answer no more.
	broken error
}

// rawObject is an object as git stores it. The zero rawObject is one that was not found.
type rawObject struct {
	id   record.ObjectID
	kind plumbing.ObjectType
	data []byte
}

// StartReader starts git and does not wait for it. If it fails, the first read says so.
func StartReader(git gitcmd.Git) *Reader {
	n := min(runtime.GOMAXPROCS(0), maxProcesses)
	r := &Reader{git: git, idle: make(chan *process, n), spare: make(chan *process, n)}
	first := &process{}
	first.start(git)
	r.idle <- first
	for range n - 1 {
		r.spare <- &process{}
	}
	return r
}

// Close waits for the reads in hand. Later ones fail.
func (r *Reader) Close() error {
	var errs []error
	all := make([]*process, cap(r.idle))
	for i := range all {
		select {
		case all[i] = <-r.idle:
		case all[i] = <-r.spare:
		}
		errs = append(errs, all[i].stop())
		all[i].broken = errors.New("the repository is closed")
	}
	for _, p := range all {
		r.idle <- p
	}
	return errors.Join(errs...)
}

// take waits for a process to read some objects with. The caller hands it back to idle.
func (r *Reader) take(objects int) *process {
	asked := r.asked.Add(int64(objects))
	if asked < busy || len(r.idle) > 0 {
		return <-r.idle
	}
	select {
	case p := <-r.idle:
		return p
	case p := <-r.spare:
		p.start(r.git)
		return p
	}
}

// each asks for all names at once and hands over each answer with its place. An
// object longer than limit is cut to limit+1 bytes. visit must not read objects.
func (r *Reader) each(names []string, limit int, visit func(i int, obj rawObject)) error {
	if len(names) == 0 {
		return nil
	}
	if slices.ContainsFunc(names, func(name string) bool { return strings.Contains(name, "\n") }) {
		return fmt.Errorf("%q is not the name of an object", names)
	}
	p := r.take(len(names))
	defer func() { r.idle <- p }()
	asked := false
	for i, name := range names {
		if p.broken != nil {
			return fmt.Errorf("git cat-file: %w", p.broken)
		}
		if !asked {
			p.ask(names[i:])
		}
		obj, inStep, err := p.receive(limit)
		if err != nil {
			// Requests and answers are now out of step.
			p.broken = errors.Join(err, p.stop())
			return fmt.Errorf("read %s: %w", name, p.broken)
		}
		if !inStep {
			_ = p.stop() // It dies of the broken pipe.
			p.start(r.git)
		}
		asked = inStep
		visit(i, obj)
	}
	return nil
}

// ask sends a request. Git answers nothing before "flush", so the pipes cannot both
// fill. A failed write shows as a failed read, which has git's own message.
func (p *process) ask(names []string) {
	_, _ = io.WriteString(p.pipe.In, "contents "+strings.Join(names, "\ncontents ")+"\nflush\n")
}

func (p *process) start(git gitcmd.Git) {
	cmd := git.Cmd(
		// Git streams a blob above the threshold, so one that we refuse is never held whole.
		"-c", "core.bigFileThreshold=1m",
		// A large directory can lie at the end of 50 deltas. By default git keeps each version on the way,
		// and finding memory for them takes longer than the rest of the read.
		"-c", "core.deltaBaseCacheLimit=1m",
		"cat-file", "--batch-command", "--buffer",
	)
	// It outlives an interrupt, so that a step in hand can be finished or undone.
	cmd.Shielded = true
	p.pipe, p.broken = proc.Start(context.Background(), cmd)
}

func (p *process) stop() error {
	if p.pipe == nil {
		return nil
	}
	pipe := p.pipe
	p.pipe = nil
	return pipe.Close()
}

// receive reads one answer: "<id> <kind> <size>\n<data>\n", or a line that says why there is none.
// It leaves most of a huge object unread, and the process is then no longer in step.
func (p *process) receive(limit int) (_ rawObject, inStep bool, _ error) {
	header, err := p.pipe.Out.ReadString('\n')
	if err != nil {
		return rawObject{}, false, err
	}
	if strings.HasSuffix(header, " missing\n") || strings.HasSuffix(header, " ambiguous\n") {
		return rawObject{}, true, nil
	}
	id, rest, _ := strings.Cut(strings.TrimSuffix(header, "\n"), " ")
	kindName, digits, _ := strings.Cut(rest, " ")
	kind, kindErr := plumbing.ParseObjectType(kindName)
	size, sizeErr := strconv.Atoi(digits)
	if kindErr != nil || sizeErr != nil {
		return rawObject{}, false, fmt.Errorf("git answered %q", header)
	}
	data := make([]byte, min(size, limit+1))
	if _, err := io.ReadFull(p.pipe.Out, data); err != nil {
		return rawObject{}, false, err
	}
	obj, unread := rawObject{id: record.ObjectID(id), kind: kind, data: data}, size-len(data)
	if unread > maxSkipped {
		return obj, false, nil
	}
	_, err = p.pipe.Out.Discard(unread + len("\n"))
	return obj, true, err
}
