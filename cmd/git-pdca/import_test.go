package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/git-pdca/gh-pdca/specs"
)

func init() {
	scriptCommands["records"] = scriptRecords
	scriptCommands["harness-corpus"] = scriptHarnessCorpus
}

// records DIR checks every JSON file below a directory against its schema.
func scriptRecords(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(filepath.WalkDir(ts.MkAbs(args[0]), func(file string, _ fs.DirEntry, err error) error {
		schema, isJSON := strings.CutSuffix(filepath.Base(file), ".json")
		if err != nil || !isJSON {
			return err
		}
		if filepath.Base(filepath.Dir(file)) == "reviews" {
			schema = "review"
		}
		if err := specs.Validate(schema, []byte(ts.ReadFile(file))); err != nil {
			ts.Fatalf("%s: %v", file, err)
		}
		return nil
	}))
}

// harness-corpus imports the real instances in $PDCA_CORPUS, and holds each bundle to expected.tsv.
func scriptHarnessCorpus(ts *testscript.TestScript, _ bool, _ []string) {
	corpus := filepath.Join(ts.Getenv("PDCA_CORPUS"), "pdca-harness")
	rows := strings.Split(strings.TrimSpace(ts.ReadFile(filepath.Join(corpus, "expected.tsv"))), "\n")[1:]
	instance := ""
	for _, row := range rows {
		want := strings.Split(row, "\t")
		if instance != want[0] {
			instance = want[0]
			scriptPDCA(ts, []string{"0", "import", filepath.Join(corpus, instance)})
		}
		source, id := filepath.Join(corpus, instance, "results", want[1]), strings.Replace(want[1], "_", "-", 1)
		scriptPDCA(ts, []string{"0", "status", id, "--json"})
		scriptJSON(
			ts,
			[]string{
				`.loops[0] | "\(.state) \(.open_findings) \([.findings[] | select(.open)] | length)"`,
				want[2] + " " + want[3] + " " + want[3],
			},
		)
		ts.Check(fs.WalkDir(os.DirFS(source), ".", func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.Name() != "SUMMARY.md" && entry.Name() != "brief.md" {
				return err
			}
			text, got := ts.ReadFile(
				filepath.Join(source, name),
			), ts.ReadFile(
				filepath.Join("docs/specs", id, "pr-loops/change", name),
			)
			if name == "SUMMARY.md" && got == text {
				scriptPDCA(ts, []string{"0", "show", id})
				got = ts.ReadFile("stdout")
			}
			if got != text {
				ts.Fatalf("%s of %s is not as it was", name, want[1])
			}
			return nil
		}))
	}
}
