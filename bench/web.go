package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/creack/pty"

	"github.com/git-pdca/gh-pdca/internal/proc"
)

// webSignoff times `signoff --web` from its start until a browser has painted the code.
// The browser is running already, as a person's is.
func webSignoff(b *bench) {
	const work = "`signoff --web`, until a change of 5,000 lines in 200 files is readable"
	chromium, err := proc.LookPath("chromium")
	if err != nil {
		fmt.Printf("| %s | skipped: there is no chromium on PATH | | | |\n", work)
		return
	}
	r := b.repo("web", "", func(r *repo) {
		writeFiles := func(rate int) {
			for file := range 200 {
				var code strings.Builder
				for line := range 25 {
					// Of each file's 25 functions, 12 or 13 change, and each of them gives two lines of the diff.
					factor := 1 + rate*((file+line)%2)
					fmt.Fprintf(&code, "func priceOf%d(n int) int {\n\treturn n * %d // per item\n}\n\n", line, factor)
				}
				r.write(fmt.Sprintf("shop/part%d/price%d.go", file/10, file), code.String())
			}
			r.run("git", "add", "shop")
			r.run("git", "commit", "-qm", "Set the prices")
		}
		writeFiles(0)
		r.asClone()
		r.start("prices")
		writeFiles(7)
		r.pdca(8, "next")
	})
	browser := r.startBrowser(chromium)
	defer browser.pipe.Close()
	b.limit(work, medianOf(func() time.Duration { return r.timeWeb(browser) }).Seconds(), 1, "s")
}

// painted resolves in the frame after the first one that has code.
const painted = `new Promise(done => {
	const look = () => requestAnimationFrame(document.body?.querySelector('#sheet')?.textContent.includes('per item') ?
		() => done(true) : look);
	look();
})`

func (r *repo) timeWeb(browser *devtools) time.Duration {
	screen, tty, err := pty.Open()
	check(err)
	defer screen.Close()
	defer tty.Close()
	browser.newTab()
	defer browser.call("Page.close", nil)

	started := time.Now()
	command := fmt.Sprintf("GH_BROWSER=true exec git-pdca signoff --web <%[1]s 2>%[1]s", tty.Name())
	ctx, stop := context.WithCancel(context.Background())
	running := must(proc.Start(ctx, r.command(proc.Shell(command))))
	defer running.Close()
	defer stop()
	line := must(bufio.NewReader(screen).ReadString('\n'))
	_, address, found := strings.Cut(strings.TrimSpace(line), "in your browser: ")
	if !found {
		panic("signoff --web said: " + line)
	}
	browser.call("Page.navigate", params{"url": address})
	reply := browser.call("Runtime.evaluate", params{"expression": painted, "awaitPromise": true, "timeout": 30_000})
	if !reply.Result.Value {
		panic("the page showed no code")
	}
	return time.Since(started)
}

// devtools drives Chromium through its debugging pipe.
type devtools struct {
	pipe    *proc.Pipe
	session string
	calls   int
}

type params map[string]any

type devtoolsReply struct {
	TargetID, SessionID string
	Result              struct{ Value bool }
}

func (r *repo) startBrowser(chromium string) *devtools {
	// Chromium reads descriptor 3, writes 4, and exits when they close.
	argv := append(proc.Shell(`exec "$0" "$@" 3<&0 4>&1 >/dev/null 2>&1`), chromium,
		"--headless", "--disable-gpu", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--remote-debugging-pipe", "--window-size=1440,900",
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--user-data-dir="+filepath.Join(r.dir, "chromium"))
	if os.Geteuid() == 0 {
		argv = append(argv, "--no-sandbox") // It refuses to start as root otherwise.
	}
	ctx, cancel := context.WithCancel(context.Background())
	time.AfterFunc(3*time.Minute, cancel) // A page that never shows the code must not hang the benchmark.
	return &devtools{pipe: must(proc.Start(ctx, proc.Cmd{Argv: argv}))}
}

func (d *devtools) newTab() {
	d.session = ""
	tab := d.call("Target.createTarget", params{"url": "about:blank"})
	d.session = d.call("Target.attachToTarget", params{"targetId": tab.TargetID, "flatten": true}).SessionID
}

func (d *devtools) call(method string, with params) devtoolsReply {
	d.calls++
	request := struct {
		ID      int    `json:"id"`
		Session string `json:"sessionId,omitempty"`
		Method  string `json:"method"`
		Params  params `json:"params,omitempty"`
	}{d.calls, d.session, method, with}
	must(d.pipe.In.Write(append(must(json.Marshal(request)), 0)))
	for {
		var message struct {
			ID     int
			Result devtoolsReply
			Error  json.RawMessage
		}
		check(json.Unmarshal(bytes.TrimSuffix(must(d.pipe.Out.ReadBytes(0)), []byte{0}), &message))
		if message.Error != nil {
			panic(fmt.Sprintf("%s: %s", method, message.Error))
		}
		if message.ID == d.calls {
			return message.Result
		}
	}
}
