package main

import (
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

func init() { scriptCommands["unpacked"] = scriptUnpacked }

// unpacked FILE prints the data of a report's page, with all that is compressed in it written out.
func scriptUnpacked(ts *testscript.TestScript, _ bool, args []string) {
	data := regexp.MustCompile(`<script id="data".*`).FindString(ts.ReadFile(args[0]))
	// Base64 spells the start of every gzip stream so.
	fmt.Fprintln(ts.Stdout(), regexp.MustCompile(`"H4sI[^"]*"`).ReplaceAllStringFunc(data, func(quoted string) string {
		zip, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(strings.Trim(quoted, `"`))))
		ts.Check(err)
		text, err := io.ReadAll(zip)
		ts.Check(err)
		return string(text)
	}))
}
