package report

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"io"
	"runtime"
	"strings"
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/util"
	"golang.org/x/sync/errgroup"

	"github.com/git-pdca/gh-pdca/internal/render"
)

var (
	//go:embed page/page.html
	pageHTML string
	//go:embed page/page.css
	pageCSS string
	//go:embed page/dom.js
	domJS string
	//go:embed page/pictures.js
	picturesJS string
	//go:embed page/page.js
	pageJS string
)

// WriteHTML writes the page with the report in it. Its policy lets only its own script and style run.
func (r *Report) WriteHTML(w io.Writer) error { return writePage(w, r, "") }

// WriteServed writes the page with no report in it. The page asks for one, again and again,
// through the `server` that entry defines. It can reach nothing else.
func WriteServed(w io.Writer, entry string) error { return writePage(w, nil, entry) }

func writePage(w io.Writer, r *Report, entry string) error {
	// encoding/json escapes "<", so the data cannot end its element.
	data, err := json.Marshal(r)
	if err != nil {
		return fmt.Errorf("encode the page's data: %w", err)
	}
	// A browser hashes the text with its line ends normalised.
	lf := strings.NewReplacer("\r\n", "\n")
	style, script := lf.Replace(pageCSS), lf.Replace("'use strict';\n"+entry+domJS+picturesJS+pageJS)
	policy := "default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; " +
		fmt.Sprintf("style-src %s; script-src %s", hashOf(style), hashOf(script))
	if entry != "" {
		policy += "; connect-src 'self'"
	}
	fill := strings.NewReplacer(
		"{{policy}}", policy,
		"{{style}}", style,
		"{{script}}", script,
		"{{data}}", string(data),
	)
	if _, err := fill.WriteString(w, pageHTML); err != nil {
		return fmt.Errorf("write the page: %w", err)
	}
	return nil
}

func hashOf(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// markdown has no parser for raw HTML, links or images, so they stay text.
// goldmark's table extension would slow every start of the program, so the page makes tables itself.
var markdown = sync.OnceValue(func() goldmark.Markdown {
	var blocks []util.PrioritizedValue
	for _, p := range parser.DefaultBlockParsers() {
		if p.Value != parser.NewHTMLBlockParser() {
			blocks = append(blocks, p)
		}
	}
	inline := parser.WithInlineParsers(
		util.Prioritized(parser.NewCodeSpanParser(), 100),
		util.Prioritized(parser.NewEmphasisParser(), 500),
	)
	return goldmark.New(goldmark.WithParser(parser.NewParser(parser.WithBlockParsers(blocks...), inline)))
})

// toHTML renders a summary, or shows it as it is if that could take long.
func toHTML(summary []byte) string {
	text := render.Terminal(string(summary))
	var out strings.Builder
	if slowToRender(text) || markdown().Convert([]byte(text), &out) != nil {
		return "<pre>" + html.EscapeString(text) + "</pre>"
	}
	return out.String()
}

// slowToRender reports deep nesting or a mass of marks in one block, on which goldmark takes quadratic time.
func slowToRender(text string) bool {
	const deepest, mostMarks = 200, 4000
	for line := range strings.Lines(text) {
		if len(line)-len(strings.TrimLeft(line, " \t>-+*.)0123456789")) > deepest {
			return true
		}
	}
	for block := range strings.SplitSeq(text, "\n\n") {
		if strings.Count(block, "*")+strings.Count(block, "_")+strings.Count(block, "`") > mostMarks {
			return true
		}
	}
	return false
}

// pack moves the loops' summaries into batches.
func pack(loops []*Loop) ([][]byte, error) {
	const batchSize = 100
	batches := make([][]byte, (len(loops)+batchSize-1)/batchSize)
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for n := range batches {
		some := loops[n*batchSize : min((n+1)*batchSize, len(loops))]
		fragments := make([]string, len(some))
		for i, loop := range some {
			fragments[i], loop.HTML, loop.Summary = loop.HTML, "", [2]int{n, i}
		}
		group.Go(func() error {
			var batch bytes.Buffer
			zip := gzip.NewWriter(&batch)
			enc := json.NewEncoder(zip)
			enc.SetEscapeHTML(false)
			if err := errors.Join(enc.Encode(fragments), zip.Close()); err != nil {
				return fmt.Errorf("compress the summaries: %w", err)
			}
			batches[n] = batch.Bytes()
			return nil
		})
	}
	return batches, group.Wait()
}
