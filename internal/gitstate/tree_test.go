package gitstate

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/testenv"
	"github.com/git-pdca/gh-pdca/internal/testenv/property"
)

func TestMain(m *testing.M) { os.Exit(testenv.Run(m)) }

func ok[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func emptyRepo(t *testing.T) *Repo {
	t.Helper()
	dir := t.TempDir()
	if err := Init(t.Context(), dir, nil); err != nil {
		t.Fatal(err)
	}
	r := ok(OpenDir(t.Context(), dir))
	t.Cleanup(func() { _ = r.Close() })
	return r
}

func treeOf(t *testing.T, r *Repo, from record.ObjectID, files record.Files) record.ObjectID {
	t.Helper()
	var edit Edit
	edit.Put("", files)
	return ok(r.WriteTree(t.Context(), from, &edit))
}

// drawFiles favours names that git orders differently as files and as directories.
func drawFiles(t *rapid.T, label string) record.Files {
	files := record.Files{}
	name := rapid.SampledFrom([]string{"a", "a.b", "a-", "a0", "é \n"})
	for _, parts := range rapid.SliceOfN(rapid.SliceOfN(name, 1, 3), 0, 6).Draw(t, label) {
		file := strings.Join(parts, "/")
		maps.DeleteFunc(files, func(f string, _ []byte) bool { return strings.HasPrefix(f, file+"/") || strings.HasPrefix(file, f+"/") })
		files[file] = []byte(rapid.SampledFrom([]string{"x", "y"}).Draw(t, "content"))
	}
	return files
}

func TestDiffAndEditAgreeWithGit(t *testing.T) {
	r := emptyRepo(t)
	property.Check(t, func(rt *rapid.T) {
		from, to := treeOf(t, r, "", drawFiles(rt, "from")), treeOf(t, r, "", drawFiles(rt, "to"))
		change := ok(r.Diff(from, to))
		want := splitNUL(ok(r.Git(t.Context(), "diff-tree", "-r", "-z", "--name-only", string(from), string(to))))
		if got := change.Paths(); !slices.Equal(got, want) || !slices.IsSorted(got) {
			rt.Fatalf("got %q, git says %q", got, want)
		}
		var edit Edit
		edit.Apply(change)
		if again := ok(r.WriteTree(t.Context(), from, &edit)); again != to {
			rt.Fatalf("applying the change gives %s, not %s", again, to)
		}
	})
	if out, err := r.Git(t.Context(), "fsck", "--strict", "--no-dangling"); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestDigestsLeaveOutOnlyRecords(t *testing.T) {
	r, scope := emptyRepo(t), record.ScopeOf("specs", "a/b")
	gate := config.NewGate("test", "sh test.sh")
	gate.Inputs = config.Globs{"src/**/*.go", "go.mod"}
	base := treeOf(t, r, "", record.Files{"go.mod": {}, "src/deep/a.go": {}})
	digests := func(tree record.ObjectID) [2]record.Digest {
		return [2]record.Digest{ok(r.TreeDigest(tree, scope)), ok(r.InputsDigest(tree, scope, gate))}
	}
	for file, want := range map[string][2]bool{
		"specs/a/pr-loops/b/iteration-v1/reviews/reviewer.json": {false, false},
		"specs/a/graph-state.json":                              {false, false},
		"specs/a/pr-loops/b/reviews/notes.txt":                  {true, false},
		"specs/a/pr-loops/c/brief.md":                           {true, false},
		"src/deep/README":                                       {true, false},
		"src/deep/b.go":                                         {true, true},
		"go.mod":                                                {true, true},
		"test.sh":                                               {true, true},
	} {
		before, after := digests(base), digests(treeOf(t, r, base, record.Files{file: []byte("new")}))
		if got := [2]bool{before[0] != after[0], before[1] != after[1]}; got != want {
			t.Errorf("%s changes the tree and the inputs: %v, want %v", file, got, want)
		}
	}
	if gate.Inputs = (config.Globs{"scr/**"}); digests(base)[1] != "" {
		t.Error("inputs that match nothing have a digest")
	}
}

func TestTheMemoChangesNoAnswer(t *testing.T) {
	r, files := emptyRepo(t), record.Files{}
	for i := range 1000 {
		files[fmt.Sprintf("specs/item-%d/design.md", i)] = []byte("design")
	}
	from := treeOf(t, r, "", files)
	to := treeOf(t, r, from, record.Files{"specs/item-5/design.md": nil, "specs/new/design.md": {}})
	ask := func() string {
		r := ok(OpenDir(t.Context(), r.Top))
		defer r.Close()
		return fmt.Sprint(ok(r.Diff(from, to)), ok(r.Diff(to, from)), ok(r.Lookup(to, "specs/new")), ok(r.Lookup(to, "specs/item-5")),
			ok(r.TreeDigest(to, record.ScopeOf("specs", "new/x"))))
	}
	cold, warm := ask(), ask()
	memo := filepath.Join(r.StateDir(), "cache", "memo")
	if err := os.WriteFile(memo, []byte(strings.ReplaceAll(string(ok(os.ReadFile(memo))), " new", " wen")), 0o666); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff([]string{cold, cold}, []string{warm, ask()}); diff != "" {
		t.Error(diff)
	}
}

func TestLoopsFromOneCommitShareOnlyTheDigestThatIsTheSame(t *testing.T) {
	r, files := emptyRepo(t), record.Files{}
	for i := range 1000 {
		files[fmt.Sprintf("specs/item-%d/design.md", i)] = []byte("design")
	}
	base := treeOf(t, r, "", files)
	digest := func(id record.LoopID, names ...string) record.Digest {
		files := record.Files{}
		for _, name := range names {
			files["specs/"+name] = []byte("{}")
		}
		return ok(r.TreeDigest(treeOf(t, r, base, files), record.ScopeOf("specs", id)))
	}
	want := digest("a/x")
	if digest("a/x", "a/pr-loops/x/brief.md") != want || digest("z/x", "z/pr-loops/x/brief.md") != want {
		t.Error("a loop's own records change the digest")
	}
	for _, other := range []string{"z/notes.txt", "a/pr-loops/x/brief.md", "zz/design.md"} {
		if digest("z/x", "z/pr-loops/x/brief.md", other) == want {
			t.Errorf("%s does not change the digest", other)
		}
	}
}

func FuzzTree(f *testing.F) {
	id := strings.Repeat("x", hashSize)
	f.Add([]byte("100644 a\x00"+id+"40000 b\x00"+id), []byte("100644 b\x00"+id))
	f.Add([]byte("100644 a/b\x00"+id), []byte("100644 \x00"))
	f.Fuzz(func(t *testing.T, a, b []byte) {
		if checkTree(a) != nil || checkTree(b) != nil {
			return
		}
		same := true
		for old, now := range pairs(a, b) {
			if same = false; old.entry() == (Entry{}) && now.entry() == (Entry{}) {
				t.Fatal("an empty pair")
			}
		}
		if same != slices.Equal(a, b) {
			t.Fatal("the trees differ, and no entry does")
		}
	})
}
