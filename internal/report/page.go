package report

import (
	"embed"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/sheetview"
)

var (
	//go:embed page/page.html
	pageHTML string
	//go:embed page/*.css page/*.js
	assets embed.FS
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
	style := joinAssets("page/*.css") + sheetview.Style()
	script := "'use strict';\n" + entry + sheetview.Script() + joinAssets("page/*.js") + "begin();\n"
	policy := sheetview.Policy(style, script)
	if entry != "" {
		policy += "; connect-src 'self'"
	}
	fill := strings.NewReplacer("{{policy}}", policy, "{{style}}", style, "{{script}}", script,
		"{{data}}", string(data))
	if _, err := fill.WriteString(w, pageHTML); err != nil {
		return fmt.Errorf("write the page: %w", err)
	}
	return nil
}

// joinAssets joins the files that match a pattern. A script only defines things, so their order does not matter.
func joinAssets(pattern string) string {
	var all strings.Builder
	// What is embedded can always be read.
	names, _ := fs.Glob(assets, pattern)
	for _, name := range names {
		text, _ := assets.ReadFile(name)
		all.Write(text)
	}
	return all.String()
}
