package proc

import (
	"os"

	"golang.org/x/sys/unix"
)

const (
	// macOS has no subreaper, so the keeper polls the process table.
	inheritsOrphans = false
	maxrssUnit      = 1

	zombie = 5 // SZOMB in sys/proc.h
)

func ownExecutable() (string, error) { return os.Executable() }

func adoptOrphans() error { return nil }

// processTable lists the living processes. If it cannot be read, the command's
// own group is still ended.
func processTable() []processRow {
	all, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	var table []processRow
	for i := range all {
		if p := &all[i]; p.Proc.P_stat != zombie && p.Eproc.Pgid > 1 {
			table = append(table, processRow{
				process: process{pid: int(p.Proc.P_pid), started: p.Proc.P_starttime.Nano()},
				parent:  int(p.Eproc.Ppid), group: int(p.Eproc.Pgid),
			})
		}
	}
	return table
}
