//go:build unix

package main

import (
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/creack/pty"
	"github.com/rogpeppe/go-internal/testscript"
)

func init() { scriptCommands["web"] = scriptWeb }

// webRuns holds each script's running `signoff --web`.
var webRuns sync.Map

type webRun struct {
	ts  *testscript.TestScript
	cmd *exec.Cmd
	tty *os.File
	// unread is what the terminal has shown beyond the last text that was awaited.
	unread string
	pass   string
	turn   int
}

// web plays both the terminal and the page of `signoff --web`.
//
//	web start ARG...                   runs it on a terminal, and sets $ADDRESS and $URL
//	web enter ADDRESS                  trades the ticket for a pass, as the page does
//	web ask CODE METHOD PATH [BODY]    leaves the reply in stdout. A BODY of @FILE is read from the file.
//	web told                           waits until no answer is being confirmed, and leaves the state in stdout
//	web shows TEXT                     waits for the terminal to show it, and leaves all until then in stdout
//	web type TEXT                      which is read as a Go string, without its quotes
//	web exits CODE                     leaves the rest of what the terminal showed in stdout
func scriptWeb(ts *testscript.TestScript, _ bool, args []string) {
	if args[0] == "start" {
		webRuns.Store(ts, startWeb(ts, args[1:]))
		return
	}
	stored, _ := webRuns.Load(ts)
	w, out := stored.(*webRun), ""
	switch args[0] {
	case "enter":
		var reply struct{ Pass string }
		_, w.pass, _ = strings.Cut(strings.TrimSpace(args[1]), "ticket=")
		ts.Check(json.Unmarshal([]byte(w.ask("200", "POST", "/enter", "")), &reply))
		w.pass = reply.Pass
	case "ask":
		body := strings.Join(args[4:], " ")
		if file, ok := strings.CutPrefix(body, "@"); ok {
			body = ts.ReadFile(file)
		}
		out = w.ask(args[1], args[2], args[3], body)
	case "told":
		out = w.told()
	case "shows":
		out = w.await(args[1])
	case "type":
		keys, err := strconv.Unquote(`"` + args[1] + `"`)
		ts.Check(err)
		_, err = w.tty.WriteString(keys)
		ts.Check(err)
	case "exits":
		rest, _ := io.ReadAll(w.tty) // A terminal ends with an error.
		out = w.unread + ansi.Strip(string(rest))
		if err := w.cmd.Wait(); strconv.Itoa(w.cmd.ProcessState.ExitCode()) != args[1] {
			ts.Fatalf("want exit code %s, got %v, after:\n%s", args[1], err, out)
		}
	default:
		ts.Fatalf("web cannot %s", args[0])
	}
	_, err := io.WriteString(ts.Stdout(), strings.ReplaceAll(out, "\r\n", "\n"))
	ts.Check(err)
}

func startWeb(ts *testscript.TestScript, args []string) *webRun {
	cmd := pdcaProcess(ts, append([]string{"signoff", "--web"}, args...)...)
	// The browser is never the machine's own.
	cmd.Env = append(cmd.Env, "TERM=xterm", "BROWSER=false", "GH_BROWSER="+ts.Getenv("GH_BROWSER"))
	tty, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 50, Cols: 120})
	ts.Check(err)
	kill := func() { _ = cmd.Process.Kill() } // It may have ended.
	giveUp := time.AfterFunc(time.Minute, kill)
	ts.Defer(func() {
		giveUp.Stop()
		kill()
		_ = cmd.Wait()
		tty.Close()
	})
	w := &webRun{ts: ts, cmd: cmd, tty: tty}
	address := regexp.MustCompile(`(http://\S+)/\?\S+`).FindStringSubmatch(w.await("Come back here"))
	ts.Setenv("ADDRESS", address[0])
	ts.Setenv("URL", address[1])
	return w
}

func (w *webRun) await(text string) string {
	for buf := make([]byte, 4096); !strings.Contains(w.unread, text); {
		n, err := w.tty.Read(buf)
		if err != nil {
			w.ts.Fatalf("the terminal never showed %q, but:\n%s", text, w.unread)
		}
		w.unread += ansi.Strip(string(buf[:n]))
	}
	before, after, _ := strings.Cut(w.unread, text)
	w.unread = after
	return before + text
}

func (w *webRun) ask(code, method, path, body string) string {
	req, err := http.NewRequest(method, w.ts.Getenv("URL")+path, strings.NewReader(body))
	w.ts.Check(err)
	req.Header.Set("Authorization", "Bearer "+w.pass)
	resp, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(req)
	w.ts.Check(err)
	defer resp.Body.Close()
	reply, err := io.ReadAll(resp.Body)
	w.ts.Check(err)
	if strconv.Itoa(resp.StatusCode) != code {
		w.ts.Fatalf("status %d, want %s: %s", resp.StatusCode, code, reply)
	}
	if policy := resp.Header.Get("Content-Security-Policy"); policy != "" {
		return policy + "\n" + string(reply)
	}
	return string(reply)
}

func (w *webRun) told() string {
	for {
		var state struct {
			Turn  int
			Phase string
		}
		reply := w.ask("200", "GET", "/state.json?seen="+strconv.Itoa(w.turn), "")
		w.ts.Check(json.Unmarshal([]byte(reply), &state))
		if w.turn = state.Turn; state.Phase != "confirming" {
			return reply
		}
	}
}
