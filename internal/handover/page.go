package handover

import (
	_ "embed"
	"net/http"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/loopback"
	"github.com/git-pdca/gh-pdca/internal/sheetview"
)

var (
	//go:embed page/page.html
	pageHTML string
	//go:embed page/page.css
	pageCSS string
	//go:embed page/page.js
	pageJS string
)

// servePage writes the page, which holds nothing of the repository. Its policy lets only
// its own script and style run, and lets it reach nothing but this server.
func servePage(w http.ResponseWriter, _ *http.Request) {
	style := sheetview.Style() + pageCSS
	script := "'use strict';\n" + loopback.Script + sheetview.Script() + pageJS
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	policy := sheetview.Policy(style, script) + "; connect-src 'self'; frame-ancestors 'none'"
	w.Header().Set("Content-Security-Policy", policy)
	// It fails only if the client has gone.
	_, _ = strings.NewReplacer("{{style}}", style, "{{script}}", script).WriteString(w, pageHTML)
}
