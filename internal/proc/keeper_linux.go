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
func processTable() []processRow {
	files, ok := statsBelow(strconv.Itoa(os.Getpid()))
	if !ok {
		files, _ = filepath.Glob("/proc/[0-9]*/stat") // The pattern is valid.
	}
	var table []processRow
	for _, file := range files {
		stat, err := os.ReadFile(file)
		if err != nil {
			continue
		}
		if row, ok := parseStat(stat); ok {
			table = append(table, row)
		}
	}
	return table
}

// statsBelow names the stat file of each descendant of a process. It is not ok if the kernel does not list children.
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
func parseStat(stat []byte) (processRow, bool) {
	pid, _, _ := bytes.Cut(stat, []byte(" "))
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	// The fields' numbers in the manual, which counts the pid as 1 and the name as 2.
	const state, parent, group, startTime, residentPages = 3, 4, 5, 22, 24
	if len(fields) <= residentPages-state {
		return processRow{}, false
	}
	field := func(number int) int64 {
		n, _ := strconv.ParseInt(fields[number-state], 10, 64) // A group of 0 is refused below.
		return n
	}
	id, err := strconv.Atoi(string(pid))
	if err != nil {
		return processRow{}, false
	}
	row := processRow{
		process:  process{pid: id, started: field(startTime)},
		parent:   int(field(parent)),
		group:    int(field(group)),
		resident: field(residentPages) * int64(os.Getpagesize()),
	}
	return row, row.pid > 1 && row.group > 1
}
