//go:build unix

package proc

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// A keeper is a copy of our own binary that stands between us and one job. It
// holds the reading end of a pipe, the lifeline, which the kernel closes however
// we die. When that happens, or the command exits, it ends all that is left.
const (
	keeperName = "git-pdca-keeper"
	lifelineFD = 3
	reportFD   = 4

	// grace is the time from SIGTERM to SIGKILL.
	grace = time.Second
	// patience bounds the wait for a process that SIGKILL does not end.
	patience = 5 * time.Second
)

// report is a keeper's message to the process that started it.
type report struct {
	Group   int
	Exit    *Exit
	Problem string
}

// runIfKeeper keeps a job and exits, if this process was started as a keeper.
func runIfKeeper() {
	if len(os.Args) < 4 || os.Args[0] != keeperName {
		return
	}
	syscall.CloseOnExec(lifelineFD)
	syscall.CloseOnExec(reportFD)
	reports := json.NewEncoder(os.NewFile(reportFD, "reports"))
	// A report is lost only when nobody is left to read it.
	send := func(r report) { _ = reports.Encode(r) }
	if exit, err := keep(os.Args[1], os.Args[2], os.Args[3:], send); err != nil {
		send(report{Problem: err.Error()})
	} else {
		send(report{Exit: &exit})
	}
	// Not os.Exit, whose hooks belong to a program that never began.
	syscall.Exit(0)
}

func keep(memory, path string, argv []string, send func(report)) (Exit, error) {
	maxMemory, err := strconv.ParseInt(memory, 10, 64)
	if err != nil {
		return Exit{}, err
	}
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP, syscall.SIGQUIT)
	if err := adoptOrphans(); err != nil {
		return Exit{}, fmt.Errorf("adopt its orphans: %w", err)
	}
	// In a group of its own, the command can `kill 0` and leave us standing.
	pid, err := syscall.ForkExec(path, argv, &syscall.ProcAttr{Env: os.Environ(), Files: []uintptr{0, 1, 2}, Sys: ownGroup()})
	if err != nil {
		return Exit{}, err
	}
	send(report{Group: pid})

	released := make(chan struct{})
	go func() {
		_, _ = os.NewFile(lifelineFD, "lifeline").Read(make([]byte, 1)) // Nothing is written: any return means let go.
		close(released)
	}()
	k := &keeper{leader: pid, exit: Exit{Code: -1}, deaths: make(chan death), known: map[process]bool{}}
	go reap(k.deaths)
	var census <-chan time.Time
	if !inheritsOrphans || maxMemory > 0 {
		census = time.Tick(censusInterval)
	}
	for !k.exited && !k.exit.OutOfMemory {
		select {
		case d, ok := <-k.deaths:
			k.note(d, ok)
		case <-census:
			var held int64
			for _, p := range k.descendants() {
				held += p.resident
			}
			k.exit.OutOfMemory = maxMemory > 0 && held > maxMemory
		case <-released:
			k.endAll()
			k.exit.TimedOut = true
			return k.exit, nil
		case s := <-signals:
			k.endAll()
			return Exit{}, fmt.Errorf("its supervisor was stopped (%v)", s)
		}
	}
	k.endAll()
	return k.exit, nil
}

type keeper struct {
	leader int
	exited bool
	exit   Exit
	// deaths is nil once we have no children.
	deaths chan death
	known  map[process]bool
}

type death struct {
	pid    int
	status syscall.WaitStatus
	usage  syscall.Rusage
}

// reap collects our children, adopted ones included, until there are none.
func reap(deaths chan<- death) {
	defer close(deaths)
	for {
		var d death
		var err error
		if d.pid, err = syscall.Wait4(-1, &d.status, 0, &d.usage); err == nil {
			deaths <- d
		} else if !errors.Is(err, syscall.EINTR) {
			return
		}
	}
}

func (k *keeper) note(d death, ok bool) {
	if !ok {
		k.deaths, k.exited = nil, true
		return
	}
	k.exit.PeakMemory = max(k.exit.PeakMemory, int64(d.usage.Maxrss)*maxrssUnit) //nolint:unconvert // 32 bits wide on some platforms
	if d.pid == k.leader && !k.exited {
		k.exited, k.exit.Code = true, d.status.ExitStatus()
		if d.status.Signaled() {
			k.exit.Signal = unix.SignalName(d.status.Signal())
		}
	}
}

// endAll asks every descendant to end, and then insists.
func (k *keeper) endAll() {
	// Most commands leave nothing behind, and then the process table is never read.
	if k.exited && inheritsOrphans && k.await(5*time.Millisecond) {
		return
	}
	k.signal(syscall.SIGTERM, syscall.SIGCONT)
	if k.await(grace) {
		return
	}
	// Again and again, since one may fork between the census and the signal.
	for limit := time.Now().Add(patience); time.Now().Before(limit); {
		if k.signal(syscall.SIGKILL); k.await(20 * time.Millisecond) {
			return
		}
	}
}

// await reports whether every descendant ends within limit.
func (k *keeper) await(limit time.Duration) bool {
	expired := time.After(limit)
	for k.deaths != nil || !inheritsOrphans && len(k.descendants()) > 0 {
		select {
		case d, ok := <-k.deaths:
			k.note(d, ok)
		case <-time.After(20 * time.Millisecond):
		case <-expired:
			return false
		}
	}
	return true
}

// signal sends each descendant each signal once. One that has just ended, or
// that we may not signal, is left to await.
func (k *keeper) signal(signals ...syscall.Signal) {
	// A whole group is signalled at once, so no fork in it can escape.
	groups := map[int]bool{}
	if !k.exited {
		groups[k.leader] = true
	}
	for _, p := range k.descendants() {
		groups[p.group] = true
	}
	delete(groups, syscall.Getpgrp())
	for _, s := range signals {
		for group := range groups {
			_ = syscall.Kill(-group, s)
		}
	}
}

// process tells one process from a later one with the same id.
type process struct {
	pid     int
	started int64
}

// entry is a row of the process table.
type entry struct {
	process
	parent, group int
	// resident is its memory in bytes; 0 is unknown.
	resident int64
}

// descendants takes a census. It remembers whom it saw, because where orphans
// go to init a process that left our group has no other tie to us.
func (k *keeper) descendants() []entry {
	var found []entry
	children := map[int][]entry{}
	for _, p := range processTable() {
		if p.parent == os.Getpid() || k.known[p.process] || !inheritsOrphans && p.group == k.leader {
			found = append(found, p)
		} else {
			children[p.parent] = append(children[p.parent], p)
		}
	}
	clear(k.known)
	for i := 0; i < len(found); i++ {
		k.known[found[i].process] = true
		found = append(found, children[found[i].pid]...)
	}
	return found
}
