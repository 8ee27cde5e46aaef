//go:build browser

package main

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/git-pdca/gh-pdca/internal/diff"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/sheet"
	"github.com/git-pdca/gh-pdca/internal/sheetview"
)

// TestBrowserSheet drives the view of a sheet alone, with a host that the script writes.
func TestBrowserSheet(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join("testdata", "sheetview"), RequireExplicitExec: true,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"page": scriptPage, "sheet": scriptSheet},
		Setup: func(env *testscript.Env) error {
			env.Setenv("HOME", env.WorkDir)
			env.Values["browser"] = &browser{}
			return nil
		},
	})
}

// tree has the text of each file by its path. Text that is empty is no file.
type tree map[string]string

// sheetFixture is a sheet whose diffs are still to be made. Its Files give only what is known about some of them.
type sheetFixture struct {
	sheet.Sheet
	// Before is the target, Decided is what the earlier decision was on, and After is the change.
	Before, Decided, After tree
}

// scriptSheet writes a page with a strict policy. HOST is a script that is given the sheet as data, and the
// text of each blob as blobs. A value in a tree of the FIXTURE that begins with "@" names a file with the text.
//
//	sheet FIXTURE HOST PAGE
func scriptSheet(ts *testscript.TestScript, _ bool, args []string) {
	var fixture sheetFixture
	ts.Check(json.Unmarshal([]byte(ts.ReadFile(args[0])), &fixture))
	blobs := diff.Contents{}
	blob := func(text string) (record.ObjectID, record.Mode) {
		if text == "" {
			return "", ""
		}
		if name, isName := strings.CutPrefix(text, "@"); isName {
			text = ts.ReadFile(name)
		}
		id := record.ObjectID(fmt.Sprintf("%x", sha256.Sum256([]byte(text))))
		blobs[id] = text
		return id, record.ModeFile
	}
	known := fixture.Files
	compare := func(before, after tree) (files []sheet.File) {
		both := tree{}
		maps.Copy(both, before)
		maps.Copy(both, after)
		var change record.Change
		for _, path := range slices.Sorted(maps.Keys(both)) {
			f := record.FileChange{Path: path}
			f.Old, f.OldMode = blob(before[path])
			f.New, f.NewMode = blob(after[path])
			if f.Old != f.New {
				change = append(change, f)
			}
		}
		for _, f := range diff.Compare(change, blobs) {
			var file sheet.File
			if i := slices.IndexFunc(known, func(k sheet.File) bool { return k.Path == f.Path }); i >= 0 {
				file = known[i]
			}
			file.File = f
			files = append(files, file)
		}
		return files
	}
	fixture.Files = compare(fixture.Before, fixture.After)
	if fixture.Earlier != nil {
		fixture.Earlier.Since = compare(fixture.Decided, fixture.After)
	}

	data, err := json.Marshal(sheetview.DataOf(&fixture.Sheet))
	ts.Check(err)
	texts, err := json.Marshal(blobs)
	ts.Check(err)
	style := sheetview.Style()
	script := fmt.Sprintf("%sconst data = %s, blobs = %s;\n%s", sheetview.Script(), data, texts, ts.ReadFile(args[1]))
	hash := func(text string) string {
		sum := sha256.Sum256([]byte(text))
		return base64.StdEncoding.EncodeToString(sum[:])
	}
	const page = `<!doctype html><html lang="en"><meta charset="utf-8"><title>Sheet</title>
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'sha256-%s'; script-src 'sha256-%s'">
<style>%s</style><header><h1>Sheet</h1></header><main></main><script>%s</script>`
	ts.Check(os.WriteFile(ts.MkAbs(args[2]), fmt.Appendf(nil, page, hash(style), hash(script), style, script), 0o666))
}
