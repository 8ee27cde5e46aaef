package objects

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"
	"pgregory.net/rapid"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/gitstate/gitcmd"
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

func emptyStore(t *testing.T) *Store {
	t.Helper()
	dir := t.TempDir()
	git := gitcmd.Git{Dir: dir, CommonDir: dir}
	ok(git.Output(t.Context(), "init", "--bare", "--template="))
	s := NewStore(StartReader(git), git)
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func treeOf(t *testing.T, r *Store, from record.ObjectID, files record.Files) record.ObjectID {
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
		maps.DeleteFunc(
			files,
			func(f string, _ []byte) bool { return strings.HasPrefix(f, file+"/") || strings.HasPrefix(file, f+"/") },
		)
		files[file] = []byte(rapid.SampledFrom([]string{"x", "y"}).Draw(t, "content"))
	}
	return files
}

func TestDiffAndEditAgreeWithGit(t *testing.T) {
	r := emptyStore(t)
	property.Check(t, func(rt *rapid.T) {
		from, to := treeOf(t, r, "", drawFiles(rt, "from")), treeOf(t, r, "", drawFiles(rt, "to"))
		change := ok(r.Diff(from, to))
		want := ok(r.git.Fields(t.Context(), "diff-tree", "-r", "-z", "--name-only", string(from), string(to)))
		if got := change.Paths(); !slices.Equal(got, want) || !slices.IsSorted(got) {
			rt.Fatalf("got %q, git says %q", got, want)
		}
		for _, f := range change {
			if found := ok(r.Lookup(to, f.Path)); f.New != "" && found.ID != f.New {
				rt.Fatalf("%q is %v, not %s", f.Path, found, f.New)
			}
		}
		var edit Edit
		edit.Apply(change)
		if again := ok(r.WriteTree(t.Context(), from, &edit)); again != to {
			rt.Fatalf("applying the change gives %s, not %s", again, to)
		}
	})
	if out, err := r.git.Output(t.Context(), "fsck", "--strict", "--no-dangling"); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestDigestsLeaveOutOnlyRecords(t *testing.T) {
	r, scope := emptyStore(t), record.ScopeOf("specs", "a/b")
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

// Stored gate rows hold these digests, so no release may compute others.
func TestDigestsAreThoseThatRecordsHold(t *testing.T) {
	r := emptyStore(t)
	var edit Edit
	edit.Put("", record.Files{
		"a.b": []byte("x"), "a/b": []byte("y"), "specs/other/design.md": {},
		"specs/a/notes.txt": {}, "specs/a/pr-loops/b/brief.md": {},
	})
	edit.Set("run", Entry{Mode: "100755", ID: BlobID([]byte("x"))})
	edit.Set("link", Entry{Mode: "120000", ID: BlobID([]byte("x"))})
	edit.Set("module", Entry{Mode: "160000", ID: BlobID([]byte("z"))})
	tree, scope := ok(r.WriteTree(t.Context(), "", &edit)), record.ScopeOf("specs", "a/b")
	gate := config.NewGate("test", "true")
	gate.Inputs = config.Globs{"**"}
	got := [2]record.Digest{ok(r.TreeDigest(tree, scope)), ok(r.InputsDigest(tree, scope, gate))}
	want := [2]record.Digest{
		"32cee9119d93f64287deb14fae51f908d823a60c83613fee661a7286dffe520f",
		"1cd80c9485ffca3efc55b504c1825fb2b852242590fc1f06ed7c8ba05d517cf0",
	}
	if got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestADirectoryThatCannotBeReadIsNotAnEmptyOne(t *testing.T) {
	r := emptyStore(t)
	var edit Edit
	edit.Set("lost", Entry{Mode: ModeTree, ID: BlobID([]byte("never stored"))})
	tree := ok(r.WriteTree(t.Context(), "", &edit))
	_, diffErr := r.Diff("", tree)
	_, lookupErr := r.Lookup(tree, "lost/file")
	for name, err := range map[string]error{
		"Diff":    diffErr,
		"Lookup":  lookupErr,
		"Walk":    r.Walk(tree, "", func(string, Entry) bool { return true }),
		"WalkAll": r.WalkAll([]record.ObjectID{tree}, func(int, string, Entry) bool { return true }),
	} {
		if err == nil || errors.Is(err, ErrNotFound) {
			t.Errorf("%s gives %v", name, err)
		}
	}
}

func TestOnlyALoopsOwnRecordsLeaveTheDigestAsItIs(t *testing.T) {
	r, files := emptyStore(t), record.Files{}
	for i := range 10 {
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

func TestALargeDirectoryIsReadAsGitReadsIt(t *testing.T) {
	r, files := emptyStore(t), record.Files{"README": {}}
	for i := range 600 {
		files[fmt.Sprintf("item %d/design.md", i)] = []byte("design")
	}
	plain := treeOf(t, r, "", files)
	var edit Edit
	edit.Set("item 7.sh", Entry{Mode: "100755", ID: BlobID(nil)})
	for _, id := range []record.ObjectID{plain, ok(r.WriteTree(t.Context(), plain, &edit))} {
		var got []string
		for _, e := range ok(r.tree(id)) {
			got = append(got, fmt.Sprintf("%06o %s %s", e.Mode, e.Hash, e.Name))
		}
		want := ok(r.git.Lines(t.Context(), "ls-tree", "--format=%(objectmode) %(objectname) %(path)", string(id)))
		if !slices.Equal(got, want) {
			t.Errorf("got %q, git says %q", got, want)
		}
	}
}

func FuzzTree(f *testing.F) {
	id := strings.Repeat("x", len(plumbing.ZeroHash))
	f.Add([]byte("100644 a\x00"+id+"40000 b\x00"+id), []byte("100644 b\x00"+id))
	f.Add([]byte("100644 b\x00"+id+"100644 a\x00"+id), []byte("100644 a\x00"+id))
	f.Add([]byte("100644 a/b\x00"+id), []byte("100644 \x00"))
	f.Fuzz(func(t *testing.T, a, b []byte) {
		before, beforeErr := decodeTree(newRawObject(plumbing.TreeObject, a))
		after, afterErr := decodeTree(newRawObject(plumbing.TreeObject, b))
		// These trees are small, so go-git decoded them.
		if split, ok := splitLargeTree(string(a)); ok && beforeErr == nil {
			slices.SortStableFunc(split, compareEntries)
			if !slices.Equal(split, before) {
				t.Fatalf("split as %v, and go-git says %v", split, before)
			}
		}
		if beforeErr != nil || afterErr != nil {
			return
		}
		for _, e := range before {
			if strings.Contains(e.Name, "/") || before.find(e.Name) == (Entry{}) {
				t.Fatalf("%q poses as a path, or is not found", e.Name)
			}
		}
		same := true
		for range differingPairs(before, after) {
			same = false
		}
		if same != slices.Equal(before, after) {
			t.Fatal("the pairs and the trees disagree")
		}
	})
}
