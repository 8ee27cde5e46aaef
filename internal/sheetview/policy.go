package sheetview

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"strings"
)

// Policy returns a Content-Security-Policy under which a page runs only this style and this script,
// and reaches nothing.
func Policy(style, script string) string {
	return "default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; " +
		fmt.Sprintf("style-src %s; script-src %s", hashOf(style), hashOf(script))
}

// hashOf hashes text as a browser does, with its line ends normalised.
func hashOf(text string) string {
	sum := sha256.Sum256([]byte(strings.ReplaceAll(text, "\r\n", "\n")))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
