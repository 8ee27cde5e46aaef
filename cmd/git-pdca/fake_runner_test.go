package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/roles"
)

func init() { scriptPrograms["fake-runner"] = fakeRunner }

// fakeRunner is a command runner for any role: argv = ["fake-runner"].
//
// The Nth call to a role adds the role's name to $WORK/calls and saves its prompt
// as $WORK/prompts/ROLE-N. It answers with $WORK/roles/ROLE-N.json, else
// ROLE.json, else the role's stub. Then it runs ROLE-N.sh, else ROLE.sh, if
// there is one, in the workspace, and exits as that does.
func fakeRunner() {
	if err := fakeCall(os.Getenv("WORK"), os.Getenv("PDCA_ROLE")); err != nil {
		if exit, ok := err.(*exec.ExitError); ok { //nolint:errorlint // It is never wrapped.
			os.Exit(exit.ExitCode())
		}
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func fakeCall(work, name string) error {
	prompts := filepath.Join(work, "prompts")
	earlier, _ := filepath.Glob(filepath.Join(prompts, name+"-[0-9]*"))
	nth := fmt.Sprint(name, "-", len(earlier)+1)
	find := func(ext string) string {
		found := func(stem string) string {
			if _, err := os.Stat(filepath.Join(work, "roles", stem+ext)); err != nil {
				return ""
			}
			return filepath.Join(work, "roles", stem+ext)
		}
		return cmp.Or(found(nth), found(name))
	}
	role, err := roles.Load(record.Role(name), nil)
	if err != nil {
		return err
	}
	answer := role.Stub
	if file := find(".json"); file != "" {
		if answer, err = os.ReadFile(file); err != nil {
			return err
		}
	}
	prompt, readErr := io.ReadAll(os.Stdin)
	calls, openErr := os.OpenFile(filepath.Join(work, "calls"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o666)
	_, writeErr := fmt.Fprintln(calls, name)
	if err := cmp.Or(readErr, openErr, writeErr, os.MkdirAll(prompts, 0o777),
		os.WriteFile(filepath.Join(prompts, nth), prompt, 0o666),
		os.WriteFile(os.Getenv("PDCA_OUTPUT"), answer, 0o666)); err != nil ||
		find(".sh") == "" {
		return err
	}
	script := exec.Command("sh", "-e", find(".sh"))
	script.Stderr = os.Stderr
	return script.Run()
}
