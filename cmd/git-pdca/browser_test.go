//go:build browser

package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/git-pdca/gh-pdca/internal/testenv"
)

var shots = flag.String("shots", "", "keep screenshots in this `directory`")

// TestBrowser runs testdata/browser in headless Chromium. .ci/browser runs it.
func TestBrowser(t *testing.T) {
	path := scratchPath(t)
	scriptCommands["page"] = scriptPage
	scriptCommands["history"] = scriptHistory
	scriptCommands["noise"] = scriptNoise
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join("testdata", "browser"), Cmds: scriptCommands, RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, testenv.Vars(filepath.Join(env.WorkDir, "home"), path...)...)
			env.Values["browser"] = &browser{}
			return nil
		},
	})
}

// browser is one tab, driven by the DevTools protocol over Chromium's debugging pipe.
type browser struct {
	ts      *testscript.TestScript
	in, out *os.File
	read    *bufio.Reader
	session string
	calls   int
	// origin is what the page may ask, and faults are its errors, dialogs and other requests.
	origin string
	faults []string
}

// page drives the report. Any error in the page, and any request to somewhere else, fails the script.
//
//	page open FILE|URL
//	page size WIDTH HEIGHT light|dark
//	page reload
//	page press KEY...     a named key, which may follow Ctrl+ or Shift+, or text to type
//	page click SELECTOR   with the mouse, once the element is there
//	page is EXPR WANT     waits until a JavaScript expression has a value
//	page save EXPR FILE   writes the value of an expression to a file
//	page accessible       axe-core finds no fault in what is shown
//	page shot NAME
func scriptPage(ts *testscript.TestScript, _ bool, args []string) {
	b := ts.Value("browser").(*browser)
	if b.ts == nil {
		b.start(ts)
	}
	switch args[0] {
	case "open":
		url := args[1]
		if b.origin, _, _ = strings.Cut(url, "?"); !strings.HasPrefix(url, "http://") {
			url = "file://" + ts.MkAbs(url)
			b.origin, _, _ = strings.Cut(url, "#")
		}
		b.call("Page.navigate", nil, `{"url": %q}`, url)
		b.await(`document.readyState == 'complete' && document.querySelector('h1')?.textContent > ''`, "true")
		ts.Logf("drawn after %s ms", b.eval("Math.round(performance.now())"))
	case "size":
		width, err := strconv.Atoi(args[1])
		ts.Check(err)
		b.call(
			"Emulation.setDeviceMetricsOverride",
			nil,
			`{"width": %d, "height": %s, "deviceScaleFactor": 1, "mobile": %t}`,
			width,
			args[2],
			width < 600,
		)
		b.call(
			"Emulation.setEmulatedMedia",
			nil,
			`{"features": [{"name": "prefers-color-scheme", "value": %q}]}`,
			args[3],
		)
	case "press":
		for _, key := range args[1:] {
			b.press(key)
		}
	case "reload":
		b.eval("window.stale = true")
		b.call("Page.reload", nil, "{}")
		b.await(`!window.stale && document.readyState`, "complete")
	case "click":
		b.click(args[1])
	case "save":
		ts.Check(os.WriteFile(ts.MkAbs(args[2]), []byte(b.eval(args[1])+"\n"), 0o666))
	case "accessible":
		b.accessible()
	case "is":
		b.await(args[1], args[2])
	case "shot":
		var shot struct{ Data []byte }
		if b.call("Page.captureScreenshot", &shot, "{}"); *shots != "" {
			ts.Check(os.WriteFile(filepath.Join(*shots, args[1]+".png"), shot.Data, 0o666))
		}
	default:
		ts.Fatalf("page cannot %s", args[0])
	}
	if len(b.faults) > 0 {
		ts.Fatalf("the page went wrong:\n%s", strings.Join(b.faults, "\n"))
	}
}

func (b *browser) start(ts *testscript.TestScript) {
	cmd := exec.Command("chromium", "--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
		"--disable-background-networking", "--disable-component-update", "--disable-sync", "--hide-scrollbars",
		"--remote-debugging-pipe", "--user-data-dir="+ts.Getenv("WORK")+"/chromium",
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
	if os.Geteuid() == 0 {
		cmd.Args = append(cmd.Args, "--no-sandbox") // It refuses to start as root otherwise.
	}
	theirIn, in, err := os.Pipe()
	ts.Check(err)
	out, theirOut, err := os.Pipe()
	ts.Check(err)
	cmd.ExtraFiles, cmd.Env = []*os.File{theirIn, theirOut}, append(os.Environ(), "HOME="+ts.Getenv("HOME"))
	ts.Check(cmd.Start())
	theirIn.Close()
	theirOut.Close()
	ts.Defer(func() {
		in.Close() // Chromium exits when its pipe closes.
		_ = cmd.Wait()
		out.Close()
	})
	b.ts, b.in, b.out, b.read = ts, in, out, bufio.NewReader(out)
	var tab struct{ TargetID, SessionID string }
	b.call("Target.createTarget", &tab, `{"url": "about:blank"}`)
	b.call("Target.attachToTarget", &tab, `{"targetId": %q, "flatten": true}`, tab.TargetID)
	b.session = fmt.Sprintf(`"sessionId": %q, `, tab.SessionID)
	for _, domain := range []string{"Page", "Runtime", "Log", "Network"} {
		b.call(domain+".enable", nil, "{}")
	}
}

// call is send for a command that must succeed.
func (b *browser) call(method string, result any, params string, args ...any) {
	b.ts.Check(b.send(method, result, params, args...))
}

// send runs one command of the protocol, and returns the error if Chromium answers with one.
func (b *browser) send(method string, result any, params string, args ...any) error {
	b.calls++
	_, err := fmt.Fprintf(
		b.in,
		`{%s"id": %d, "method": %q, "params": %s}`+"\x00",
		b.session,
		b.calls,
		method,
		fmt.Sprintf(params, args...),
	)
	b.ts.Check(err)
	b.ts.Check(b.out.SetReadDeadline(time.Now().Add(2 * time.Minute)))
	for {
		data, err := b.read.ReadBytes(0)
		b.ts.Check(err)
		var m struct {
			ID            int
			Method        string
			Result, Error json.RawMessage
			Params        struct {
				Request struct{ URL string }
				Entry   struct{ Level string }
			}
		}
		b.ts.Check(json.Unmarshal(bytes.TrimSuffix(data, []byte{0}), &m))
		switch url := m.Params.Request.URL; {
		case m.Error != nil:
			return fmt.Errorf("%s: %s", method, m.Error)
		case m.ID == b.calls:
			if result != nil {
				b.ts.Check(json.Unmarshal(m.Result, result))
			}
			return nil
		case m.Method == "Page.javascriptDialogOpening":
			b.ts.Fatalf("the page opened a dialog: %s", data)
		case m.Method == "Runtime.exceptionThrown",
			m.Params.Entry.Level == "error",
			url != "" && !strings.HasPrefix(url, b.origin) && !strings.HasPrefix(url, "data:"):
			b.faults = append(b.faults, string(data))
		}
	}
}

// eval is tryEval for a page that has loaded.
func (b *browser) eval(expr string) string {
	value, err := b.tryEval(expr)
	b.ts.Check(err)
	return value
}

// tryEval returns the value of an expression as text. It fails while one document gives way to the next.
func (b *browser) tryEval(expr string) (string, error) {
	var got struct {
		Result struct{ Value, Description string }
	}
	quoted, err := json.Marshal(
		fmt.Sprintf(
			`{ const all = s => [...document.querySelectorAll(s)], text = s => all(s).map(e => e.textContent).join('|'); String(%s) }`,
			expr,
		),
	)
	b.ts.Check(err)
	err = b.send("Runtime.evaluate", &got, `{"expression": %s}`, quoted)
	return got.Result.Value + got.Result.Description, err
}

// await asks until an expression has a value, also across a reload.
func (b *browser) await(expr, want string) {
	for deadline := time.Now().Add(20 * time.Second); ; time.Sleep(25 * time.Millisecond) {
		got, err := b.tryEval(expr)
		if err != nil {
			got = "unknown (" + err.Error() + ")"
		}
		if got == want {
			return
		}
		if len(b.faults) > 0 || time.Now().After(deadline) {
			b.ts.Fatalf("%s is %s, want %s\n%s", expr, got, want, strings.Join(b.faults, "\n"))
		}
	}
}
