package specs_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/testenv"
	"github.com/git-pdca/gh-pdca/specs"
)

func TestMain(m *testing.M) { os.Exit(testenv.Run(m)) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// recordOf returns an empty record for a schema's name.
func recordOf(schema string) record.Record {
	return map[string]record.Record{
		"graph-state": &record.GraphState{}, "brief": &record.Brief{}, "attempt": &record.Attempt{}, "check-gates": &record.Gates{},
		"review": &record.Review{}, "summary": &record.Summary{}, "decision": &record.Decision{}, "carry-forward": &record.CarryForward{},
	}[schema]
}

func TestLoopsHaveTheirStateAndDigests(t *testing.T) {
	shared := must(txtar.ParseFile("conformance/base.txtar")).Files
	for _, file := range must(filepath.Glob("conformance*/loops/*.txtar")) {
		t.Run(file, func(t *testing.T) {
			t.Parallel()
			dir, head := t.TempDir(), must(txtar.ParseFile(file))
			var want specs.Expectation
			if err := json.Unmarshal(head.Files[0].Data, &want); err != nil {
				t.Fatal(err)
			}
			base := below("base/", head)
			if len(base) == 0 {
				base = shared
			}
			commit(t, dir, "git init -qb main", base)
			commit(t, dir, "git switch -qc topic", below("head/", head))
			repo := must(gitstate.OpenDir(t.Context(), dir))
			defer repo.Close()
			v := must(must(must(load.Open(repo, load.Options{})).Loop(t.Context(), "")).Load(t.Context()))
			got := specs.Expectation{
				State: v.State(), Node: v.Node(), OpenFindings: len(v.Open()),
				Change: v.Snapshot.Binding.Change, Tree: v.Snapshot.Tree,
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Error(diff)
			}
			for _, f := range head.Files[1:] {
				if strings.HasSuffix(f.Name, ".json") {
					fitsSchemaAndIsWrittenAlike(t, f)
				}
			}
		})
	}
}

// below returns an archive's files in a directory, named within it.
func below(dir string, archive *txtar.Archive) (files []txtar.File) {
	for _, f := range archive.Files {
		if name, ok := strings.CutPrefix(f.Name, dir); ok {
			files = append(files, txtar.File{Name: name, Data: f.Data})
		}
	}
	return files
}

func fitsSchemaAndIsWrittenAlike(t *testing.T, f txtar.File) {
	t.Helper()
	schema := strings.TrimSuffix(path.Base(f.Name), ".json")
	if dir := path.Base(path.Dir(f.Name)); dir == record.DirReviews || dir == record.DirDecisions {
		schema = strings.TrimSuffix(dir, "s")
	}
	if err := specs.Validate(schema, f.Data); err != nil {
		t.Errorf("%s: %v", f.Name, err)
	}
	r := recordOf(schema)
	if err := record.Decode(f.Data, r); err != nil {
		t.Fatalf("%s: %v", f.Name, err)
	}
	// Only the number of the format may have changed.
	_, was, _ := strings.Cut(string(f.Data), ",")
	_, is, _ := strings.Cut(string(must(record.Encode(r))), ",")
	if diff := cmp.Diff(was, is); diff != "" {
		t.Errorf("%s is written differently now:\n%s", f.Name, diff)
	}
}

func commit(t *testing.T, dir, first string, files []txtar.File) {
	t.Helper()
	sh := func(script string) {
		cmd := exec.Command("sh", "-c", script)
		cmd.Dir = dir
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", script, err, out)
		}
	}
	sh(first)
	for _, f := range files {
		name := filepath.Join(dir, f.Name)
		if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, f.Data, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	sh("git add -A && git commit -qm add")
}

func TestInvalidRecordsAreRefusedBySchemaAndReader(t *testing.T) {
	for _, file := range must(filepath.Glob("conformance*/invalid/*.json")) {
		schema, _, _ := strings.Cut(filepath.Base(file), ".")
		data := must(os.ReadFile(file))
		if file == filepath.FromSlash("conformance/invalid/attempt.newer-format.json") {
			continue // It is of format 2, which only a reader of format 1 refuses.
		}
		if specs.Validate(schema, data) == nil {
			t.Errorf("the schema allows %s", file)
		}
		if record.Decode(data, recordOf(schema)) == nil {
			t.Errorf("the reader allows %s", file)
		}
	}
}
