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

// A keeper is a copy of our own binary that stands between us and one job:
//
//	us ──lifeline──▶ keeper ──starts──▶ command ──▶ its descendants
//	   ◀──messages──
//
// Nothing is written to the lifeline. We close it to end the job, and the kernel
// closes it however we die. When it closes, or the command exits, the keeper
// ends all that is left.
//
// A keeper's argv is keeperName, the memory limit in bytes, the program's path,
// and the command's own argv.
const (
	keeperName = "git-pdca-keeper"
	lifelineFD = 3
	messageFD  = 4

	// termGrace is the time from SIGTERM to SIGKILL.
	termGrace = time.Second
	// killPatience bounds the wait for a process that SIGKILL does not end.
	killPatience = 5 * time.Second
)

// keeperMessage is a keeper's message to the process that started it.
type keeperMessage struct {
	// Group, in the first message, is the command's process group.
	Group int
	// The last message has an Exit or a Problem.
	Exit    *Exit
	Problem string
}

// runIfKeeper does a keeper's work and never returns, if this process was started as one.
func runIfKeeper() {
	if len(os.Args) < 4 || os.Args[0] != keeperName {
		return
	}
	syscall.CloseOnExec(lifelineFD)
	syscall.CloseOnExec(messageFD)
	messages := json.NewEncoder(os.NewFile(messageFD, "messages"))
	// A message is lost only when nobody is left to read it.
	send := func(m keeperMessage) { _ = messages.Encode(m) }
	exit, err := keep(os.Args[1], os.Args[2], os.Args[3:], send)
	if err != nil {
		send(keeperMessage{Problem: err.Error()})
	} else {
		send(keeperMessage{Exit: &exit})
	}
	// Not os.Exit, whose hooks belong to a program that never began.
	syscall.Exit(0)
}

// keep starts the command, waits for the job's end, and ends all of its processes.
func keep(memoryLimit, path string, argv []string, send func(keeperMessage)) (Exit, error) {
	maxMemory, err := strconv.ParseInt(memoryLimit, 10, 64)
	if err != nil {
		return Exit{}, fmt.Errorf("read its memory limit: %w", err)
	}
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP, syscall.SIGQUIT)
	if err := adoptOrphans(); err != nil {
		return Exit{}, fmt.Errorf("adopt its orphans: %w", err)
	}
	// In a group of its own, the command can `kill 0` and leave us standing.
	attr := &syscall.ProcAttr{Env: os.Environ(), Files: []uintptr{0, 1, 2}, Sys: ownGroup()}
	pid, err := syscall.ForkExec(path, argv, attr)
	if err != nil {
		return Exit{}, err
	}
	send(keeperMessage{Group: pid})

	k := &keeper{leader: pid, exit: Exit{Code: -1}, deaths: make(chan death), known: map[process]bool{}}
	go reap(k.deaths)
	err = k.watch(maxMemory, signals)
	k.endAll()
	return k.exit, err
}

// watch returns when the command exits or passes its memory limit, the lifeline closes, or we get a signal.
func (k *keeper) watch(maxMemory int64, signals <-chan os.Signal) error {
	lifelineClosed := make(chan struct{})
	go func() {
		_, _ = os.NewFile(lifelineFD, "lifeline").Read(make([]byte, 1)) // Nothing is written, so any return is its end.
		close(lifelineClosed)
	}()
	// Where orphans do not come to us, polling is also how we get to know each descendant in time.
	var poll <-chan time.Time
	if !inheritsOrphans || maxMemory > 0 {
		poll = time.Tick(pollInterval)
	}
	for !k.exited && !k.exit.OutOfMemory {
		select {
		case d, ok := <-k.deaths:
			k.recordDeath(d, ok)
		case <-poll:
			var held int64
			for _, p := range k.descendants() {
				held += p.resident
			}
			k.exit.OutOfMemory = maxMemory > 0 && held > maxMemory
		case <-lifelineClosed:
			k.exit.TimedOut = true
			return nil
		case s := <-signals:
			return fmt.Errorf("its supervisor was stopped (%v)", s)
		}
	}
	return nil
}

// keeper is the state of a keeper's process.
type keeper struct {
	// leader is the command's process id, and so the id of its group.
	leader int
	// exited says that the leader has.
	exited bool
	exit   Exit
	// deaths is nil once we have no children.
	deaths chan death
	// known holds the descendants that were last seen.
	known map[process]bool
}

// death is a child that has ended.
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
		pid, err := syscall.Wait4(-1, &d.status, 0, &d.usage)
		if errors.Is(err, syscall.EINTR) {
			continue
		}
		if err != nil {
			return
		}
		d.pid = pid
		deaths <- d
	}
}

// recordDeath takes in what was received from k.deaths.
func (k *keeper) recordDeath(d death, ok bool) {
	if !ok {
		k.deaths, k.exited = nil, true
		return
	}
	peak := int64(d.usage.Maxrss) * maxrssUnit //nolint:unconvert // 32 bits wide on some platforms
	k.exit.PeakMemory = max(k.exit.PeakMemory, peak)
	if d.pid == k.leader && !k.exited {
		k.exited, k.exit.Code = true, d.status.ExitStatus()
		if d.status.Signaled() {
			k.exit.Signal = unix.SignalName(d.status.Signal())
		}
	}
}

// endAll ends every descendant: with SIGTERM, and then with SIGKILL.
func (k *keeper) endAll() {
	// Most commands leave nothing behind, and then the process table is never read.
	if k.exited && inheritsOrphans && k.await(5*time.Millisecond) {
		return
	}
	k.signal(syscall.SIGTERM, syscall.SIGCONT)
	if k.await(termGrace) {
		return
	}
	// Again and again, since one may fork after we have listed it and before the signal.
	for limit := time.Now().Add(killPatience); time.Now().Before(limit); {
		k.signal(syscall.SIGKILL)
		if k.await(20 * time.Millisecond) {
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
			k.recordDeath(d, ok)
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
