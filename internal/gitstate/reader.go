package gitstate

import (
	"errors"
	"fmt"
	"io"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/git-pdca/gh-pdca/internal/gitstate/launch"
	"github.com/git-pdca/gh-pdca/internal/proc"
	"github.com/git-pdca/gh-pdca/internal/record"
)

const (
	// maxReaders bounds the git processes that read objects.
	maxReaders = 4
	// busy is how many objects a command reads before a second process pays for its start.
	busy = 256
)

// readers reads the object database through `git cat-file`. One process serves
// most commands; a listing that keeps it busy gets one for each core.
type readers struct {
	idle chan *reader
	// spare holds those that have not been started.
	spare chan *reader
	asked atomic.Int64
}

// reader is one process. Whoever took it from a channel has it to themselves.
type reader struct {
	start   func() (*proc.Pipe, error)
	started bool
	// broken is set once requests and answers are out of step.
	broken error
}

type rawObject struct {
	// id is empty when the name was not found.
	id   record.ObjectID
	kind plumbing.ObjectType
	data []byte
}

func newReaders(git *launch.Launch) *readers {
	n := min(runtime.GOMAXPROCS(0), maxReaders)
	rs := &readers{idle: make(chan *reader, n), spare: make(chan *reader, n)}
	rs.idle <- &reader{start: git.FirstReader, started: true}
	for range n - 1 {
		rs.spare <- &reader{start: sync.OnceValues(git.Reader)}
	}
	return rs
}

func (rs *readers) take(objects int) *reader {
	spare := rs.spare
	if rs.asked.Add(int64(objects)) < busy || len(rs.idle) > 0 {
		spare = nil
	}
	select {
	case r := <-rs.idle:
		return r
	case r := <-spare:
		r.started = true
		return r
	}
}

// close waits for the reads in hand. Later ones fail.
func (rs *readers) close() error {
	var errs []error
	for range cap(rs.idle) {
		var r *reader
		select {
		case r = <-rs.idle:
		case r = <-rs.spare:
		}
		defer func() { rs.idle <- r }()
		if r.started && r.broken == nil {
			if pipe, err := r.start(); err == nil { // Or a read has reported it.
				errs = append(errs, pipe.Close())
			}
		}
		r.broken = errors.New("the repository is closed")
	}
	return errors.Join(errs...)
}

// each asks for all names at once and hands over each answer with its place. An
// object longer than limit is cut to limit+1 bytes. visit must not read objects.
func (rs *readers) each(names []string, limit int, visit func(i int, obj rawObject)) error {
	if len(names) == 0 {
		return nil
	}
	request := "contents " + strings.Join(names, "\ncontents ") + "\nflush\n"
	if strings.Count(request, "\n") != len(names)+1 {
		return fmt.Errorf("%q is not the name of an object", names)
	}
	r := rs.take(len(names))
	defer func() { rs.idle <- r }()
	if r.broken != nil {
		return fmt.Errorf("git cat-file: %w", r.broken)
	}
	pipe, err := r.start()
	if err != nil {
		return fmt.Errorf("git cat-file: %w", err)
	}
	// Git answers nothing before "flush", so the pipes cannot both fill. A
	// failed write shows as a failed read, which has git's own message.
	_, _ = io.WriteString(pipe.In, request)
	for i := range names {
		obj, err := receive(pipe, limit)
		if err != nil {
			r.broken = errors.Join(err, pipe.Close())
			return fmt.Errorf("read %s: %w", names[i], r.broken)
		}
		visit(i, obj)
	}
	return nil
}

func receive(pipe *proc.Pipe, limit int) (rawObject, error) {
	header, err := pipe.Out.ReadString('\n')
	if err != nil || strings.HasSuffix(header, " missing\n") || strings.HasSuffix(header, " ambiguous\n") {
		return rawObject{}, err
	}
	id, rest, _ := strings.Cut(header[:len(header)-1], " ")
	kindName, digits, _ := strings.Cut(rest, " ")
	kind, kindErr := plumbing.ParseObjectType(kindName)
	size, sizeErr := strconv.Atoi(digits)
	if kindErr != nil || sizeErr != nil {
		return rawObject{}, fmt.Errorf("git answered %q", header)
	}
	data := make([]byte, min(size, limit+1))
	if _, err := io.ReadFull(pipe.Out, data); err != nil {
		return rawObject{}, err
	}
	_, err = pipe.Out.Discard(size - len(data) + 1)
	return rawObject{id: record.ObjectID(id), kind: kind, data: data}, err
}
