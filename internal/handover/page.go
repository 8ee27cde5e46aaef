package handover

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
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
	// A browser hashes the text with its line ends normalised.
	lf := strings.NewReplacer("\r\n", "\n")
	style := lf.Replace(sheetview.Style() + pageCSS)
	script := lf.Replace("'use strict';\n" + loopback.Script + sheetview.Script() + pageJS)
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy",
		"default-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; img-src data:; "+
			fmt.Sprintf("connect-src 'self'; style-src %s; script-src %s", hashOf(style), hashOf(script)))
	// It fails only if the client has gone.
	_, _ = strings.NewReplacer("{{style}}", style, "{{script}}", script).WriteString(w, pageHTML)
}

func hashOf(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
