package proc

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Shell returns the argv that runs command in the shell that Git for Windows ships.
func Shell(command string) []string {
	if git, err := exec.LookPath("git"); err == nil {
		// git.exe is in <root>\cmd, <root>\bin or <root>\mingw64\bin.
		for _, root := range []string{`..`, `..\..`} {
			sh := filepath.Join(filepath.Dir(git), root, "bin", "sh.exe")
			if _, err := os.Stat(sh); err == nil {
				return []string{sh, "-c", command}
			}
		}
	}
	return []string{"sh", "-c", command}
}

// contain runs cmd in a job object, and ends it when ctx ends. Windows ends the
// job's processes when its last handle closes, which our death also does.
func contain(ctx context.Context, cmd *exec.Cmd, maxMemory int64) (Exit, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return Exit{}, fmt.Errorf("create a job object: %w", err)
	}
	defer func() { _ = windows.CloseHandle(job) }()
	// These calls take its address as a number, so it must not move with the stack.
	var (
		limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
		pinner runtime.Pinner
	)
	pinner.Pin(&limits)
	defer pinner.Unpin()
	const class, size = windows.JobObjectExtendedLimitInformation, uint32(unsafe.Sizeof(limits))
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	if _, err := windows.SetInformationJobObject(job, class, uintptr(unsafe.Pointer(&limits)), size); err != nil {
		return Exit{}, fmt.Errorf("set up a job object: %w", err)
	}

	// Suspended, it can start nothing before it is in the job.
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_SUSPENDED | windows.CREATE_NO_WINDOW}
	if err := cmd.Start(); err != nil {
		return Exit{}, err
	}
	process, err := resumeInJob(job, uint32(cmd.Process.Pid))
	if err != nil {
		return Exit{}, errors.Join(fmt.Errorf("start %s: %w", cmd.Args[0], err), cmd.Process.Kill(), drain(cmd))
	}
	ended := make(chan error, 1)
	go func() {
		_, err := windows.WaitForSingleObject(process, windows.INFINITE)
		ended <- errors.Join(err, windows.CloseHandle(process))
	}()
	var exit Exit
	measure := func() bool {
		return windows.QueryInformationJobObject(job, class, uintptr(unsafe.Pointer(&limits)), size, nil) == nil
	}
	for running := true; running && !exit.TimedOut && !exit.OutOfMemory; {
		select {
		case err = <-ended:
			running = false
		case <-ctx.Done():
			exit.TimedOut = true
		case <-time.After(pollInterval):
			exit.OutOfMemory = maxMemory > 0 && measure() && int64(limits.PeakJobMemoryUsed) > maxMemory
		}
	}
	err = errors.Join(err, windows.TerminateJobObject(job, 1), drain(cmd))
	exit.Code = cmd.ProcessState.ExitCode()
	if measure() {
		exit.PeakMemory = int64(limits.PeakProcessMemoryUsed)
	}
	return exit, err
}

// resumeInJob puts a suspended process into job, resumes it and returns its handle.
func resumeInJob(job windows.Handle, pid uint32) (windows.Handle, error) {
	process, err := windows.OpenProcess(windows.PROCESS_SET_QUOTA|windows.PROCESS_TERMINATE|windows.SYNCHRONIZE,
		false, pid)
	if err != nil {
		return 0, err
	}
	if err := windows.AssignProcessToJobObject(job, process); err != nil {
		return 0, errors.Join(err, windows.CloseHandle(process))
	}
	if err := resume(pid); err != nil {
		return 0, errors.Join(err, windows.CloseHandle(process))
	}
	return process, nil
}

// resume finds the one thread of a process that was started suspended.
func resume(pid uint32) error {
	snapshot, err := windows.CreateToolhelp32Snapshot(windows.TH32CS_SNAPTHREAD, 0)
	if err != nil {
		return err
	}
	defer func() { _ = windows.CloseHandle(snapshot) }()
	entry := windows.ThreadEntry32{Size: uint32(unsafe.Sizeof(windows.ThreadEntry32{}))}
	for err = windows.Thread32First(snapshot, &entry); err == nil; err = windows.Thread32Next(snapshot, &entry) {
		if entry.OwnerProcessID != pid {
			continue
		}
		thread, err := windows.OpenThread(windows.THREAD_SUSPEND_RESUME, false, entry.ThreadID)
		if err != nil {
			return err
		}
		_, err = windows.ResumeThread(thread)
		return errors.Join(err, windows.CloseHandle(thread))
	}
	return err
}

// runIfKeeper has nothing to do: on Windows a job object does a keeper's work.
func runIfKeeper() {}
