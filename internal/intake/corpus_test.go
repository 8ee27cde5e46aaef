package intake_test

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/git-pdca/gh-pdca/internal/intake"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/render"
)

// corpus returns the files below dir in PDCA_CORPUS whose names match, by path.
func corpus(tb testing.TB, dir, pattern string) map[string][]byte {
	tb.Helper()
	root := os.Getenv("PDCA_CORPUS")
	if root == "" {
		tb.Skip("PDCA_CORPUS is not set")
	}
	files := map[string][]byte{}
	tree := os.DirFS(filepath.Join(root, dir))
	err := fs.WalkDir(tree, ".", func(name string, d fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if ok, _ := filepath.Match(pattern, d.Name()); ok && !d.IsDir() {
			files[name], err = fs.ReadFile(tree, name)
		}
		return err
	})
	if err != nil || len(files) == 0 {
		tb.Fatalf("%d files match %s: %v", len(files), pattern, err)
	}
	return files
}

func TestRealDocumentsHaveTheirSections(t *testing.T) {
	// These have no such section under any spelling (model-labelled).
	absent := map[string][]string{
		"issue-17/requirements.md": {"Security considerations"},
		"issue-18/requirements.md": {"Security considerations"},
		"issue-17/design.md":       {"Security design"},
		"issue-18/design.md":       {"Security design"},
		"issue-59/design.md":       {"Security design"},
		"issue-84/design.md":       {"Security design"},
	}
	for name, data := range corpus(t, "the-loop", "*.md") {
		o, err := intake.Outline(data)
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		var missing []string
		for _, h := range record.DocumentNamed(filepath.Base(name)).Headings {
			if s := o.Find(h); s == nil || !s.Filled {
				missing = append(missing, h.Title)
			}
		}
		if !slices.Equal(missing, absent[name]) {
			t.Errorf("%s: missing %q, want %q", name, missing, absent[name])
		}
		if filepath.Base(name) != record.FileTasks {
			continue
		}
		ordered := 0
		for i, task := range o.Tasks {
			if task.Ordered {
				ordered++
			}
			if task.Problem != "" || string(task.ID) != strconv.Itoa(i+1) {
				t.Errorf("%s: task %d is %+v", name, i+1, task)
			}
		}
		if boxes := bytes.Count(
			data,
			[]byte("\n- ["),
		); len(o.Tasks) != boxes ||
			ordered < bytes.Count(data, []byte("_Depends on")) {
			t.Errorf("%s: %d tasks of %d, %d with dependencies", name, len(o.Tasks), boxes, ordered)
		}
	}
}

func TestEveryRealBriefIsReadAndGivenBack(t *testing.T) {
	for name, data := range corpus(t, "pdca-harness", "brief*.md") {
		b, err := intake.Brief(data, "blob")
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		if !bytes.Equal(render.Brief(b), data) {
			t.Errorf("%s: the bytes changed", name)
		}
		if missing := b.Missing(); len(missing) > 0 || b.Branch != "main" || !strings.Contains(b.Repo, "/") {
			t.Errorf("%s: target %q @ %q, missing %q", name, b.Repo, b.Branch, missing)
		}
		if got, want := b.NoChange != "", strings.HasPrefix(
			b.Get(record.FieldDisposition),
			"likely-close",
		); got != want {
			t.Errorf("%s: NoChange is %q", name, b.NoChange)
		}
		if bytes.Contains(render.AuthorBrief(b), []byte("— carry-forward")) {
			t.Errorf("%s: a reviewer would get a carry-forward block", name)
		}
	}
}
