//go:build browser

package main

import (
	"io"
	"slices"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

func init() { scriptCommands["locked"] = scriptLocked }

// locked reloads a page that its server will refuse, and leaves what it then says in stdout.
// Chromium logs each refusal as an error, which page would take for a fault.
func scriptLocked(ts *testscript.TestScript, _ bool, _ []string) {
	b := ts.Value("browser").(*browser)
	b.call("Page.reload", nil, "{}")
	for deadline := time.Now().Add(20 * time.Second); ; time.Sleep(25 * time.Millisecond) {
		notice, err := b.tryEval(`text('#closed')`)
		if notice != "" {
			break
		}
		if time.Now().After(deadline) {
			ts.Fatalf("the page does not say that it was refused (last error: %v)", err)
		}
	}
	_, err := io.WriteString(ts.Stdout(), b.eval(`text('body *')`))
	ts.Check(err)
	b.faults = slices.DeleteFunc(b.faults, func(fault string) bool { return strings.Contains(fault, "status of 401") })
}
