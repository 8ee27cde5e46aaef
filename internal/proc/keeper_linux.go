package proc

import (
	"bytes"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

const (
	inheritsOrphans = true
	maxrssUnit      = 1024
)

// ownExecutable holds even after an upgrade has replaced our file.
func ownExecutable() (string, error) { return "/proc/self/exe", nil }

func adoptOrphans() error { return unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) }

// processTable lists our descendants or, if the kernel does not name a
// process's children, every process. Those that cannot be read have just ended.
func processTable() []entry {
	files, ok := statsBelow(strconv.Itoa(os.Getpid()))
	if !ok {
		files, _ = filepath.Glob("/proc/[0-9]*/stat") // The pattern is valid.
	}
	var table []entry
	for _, file := range files {
		if stat, err := os.ReadFile(file); err == nil {
			if e, ok := parseStat(stat); ok {
				table = append(table, e)
			}
		}
	}
	return table
}

// statsBelow names the stat file of each descendant of a process.
func statsBelow(pid string) (files []string, ok bool) {
	lists, _ := filepath.Glob("/proc/" + pid + "/task/*/children") // The pattern is valid.
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			below, _ := statsBelow(child)
			files = append(append(files, "/proc/"+child+"/stat"), below...)
		}
	}
	return files, len(lists) > 0
}

// parseStat reads proc_pid_stat(5): "pid (name) state ppid pgrp ...". The name
// may hold anything, parentheses too.
func parseStat(stat []byte) (entry, bool) {
	pid, _, _ := bytes.Cut(stat, []byte(" "))
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) < 22 {
		return entry{}, false
	}
	number := func(s string) int64 {
		n, _ := strconv.ParseInt(s, 10, 64) // 0 is refused below.
		return n
	}
	e := entry{
		process: process{pid: int(number(string(pid))), started: number(fields[19])},
		parent:  int(number(fields[1])), group: int(number(fields[2])),
		resident: number(fields[21]) * int64(os.Getpagesize()),
	}
	return e, e.pid > 1 && e.group > 1
}
