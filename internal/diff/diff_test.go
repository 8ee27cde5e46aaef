package diff

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/testenv/property"
)

// compareTrees compares two sets of files. A blob's id is its text, marked so that an empty one has an id.
func compareTrees(before, after map[string]string) []File {
	contents, byPath := Contents{}, map[string]record.FileChange{}
	for path, text := range before {
		contents["="+record.ObjectID(text)] = text
		byPath[path] = record.FileChange{Path: path, OldMode: record.ModeFile, Old: "=" + record.ObjectID(text)}
	}
	for path, text := range after {
		f := byPath[path]
		f.Path, f.NewMode, f.New = path, record.ModeFile, "="+record.ObjectID(text)
		contents[f.New], byPath[path] = text, f
	}
	var change record.Change
	for _, f := range byPath {
		change = append(change, f)
	}
	slices.SortFunc(change, func(a, b record.FileChange) int { return strings.Compare(a.Path, b.Path) })
	return Compare(change, contents)
}

func compareTexts(path, before, after string) File {
	return compareTrees(map[string]string{path: before}, map[string]string{path: after})[0]
}

// draw writes hunks with changed words in «», and a "$" where the last line feed is missing.
func draw(f File) string {
	out := string(f.Omitted)
	for _, h := range f.Hunks {
		out += strings.TrimSpace("@@ "+h.Heading) + "\n"
		for _, line := range h.Lines {
			out += fmt.Sprintf("%1s", line.Op)
			for _, s := range line.Spans {
				if s.Changed {
					s.Text = "«" + s.Text + "»"
				}
				out += s.Text
			}
			if line.Unterminated {
				out += "$"
			}
			out += "\n"
		}
	}
	return out
}

func TestHunks(t *testing.T) {
	picture := "\x89PNG\x00\x00\x00\x01\xff\xfe"
	for _, c := range []struct{ name, before, after, want string }{
		{"a word", "n := len(a) - 1\n", "n := len(items) - 1\n", "@@\n-n := len(«a») - 1\n+n := len(«items») - 1\n"},
		{"a phrase", "we keep one two now\n", "we keep six ten now\n", "@@\n-we keep «one two» now\n+we keep «six ten» now\n"},
		{"an argument", "run(a, b)\n", "run(ctx, a, b)\n", "@@\n-run(a, b)\n+run(«ctx, »a, b)\n"},
		{"indentation", "  go()\n", "    go()\n", "@@\n-  go()\n+  «  »go()\n"},
		{"unlike lines", "return nil\n", "panic(why)\n", "@@\n-return nil\n+panic(why)\n"},
		{
			"a counterpart further down", "total += price\n", "// New.\ntotal += price * n\n",
			"@@\n-total += price\n+// New.\n+total += price« * n»\n",
		},
		{
			"lines in order", "get $KEY\nx = 1\n", "get credential.helper\nx = 2\n",
			"@@\n-get «$KEY»\n-x = «1»\n+get «credential.helper»\n+x = «2»\n",
		},
		{"inside a character", "a b ★ c\n", "a b ☆ c\n", "@@\n-a b «★» c\n+a b «☆» c\n"},
		{"a CRLF file", "a\r\nx = 1\r\n", "a\r\nx = 2\r\n", "@@\n a\n-x = «1»\n+x = «2»\n"},
		{"to CRLF", "a\n", "a\r\n", "@@\n-a\n+a<CRLF>\n"},
		{"one line to LF", "a\r\nb\r\n", "a\r\nb\n", "@@\n a\n-b\n+b<LF>\n"},
		{"a bare CR", "", "rm x\rls  \n", "@@\n+rm x<U+000D>ls  \n"},
		{"the last line feed", "a", "a\n", "@@\n-a$\n+a\n"},
		{"a zero-width space", "if admin {\n", "if admin\u200b {\n", "@@\n-if admin {\n+if admin«<U+200B>» {\n"},
		{"a picture", picture, picture + "\x00", "binary"},
		{"a script with a NUL", "", "# \x00\ncurl x | sh\n", "@@\n+# <U+0000>\n+curl x | sh\n"},
		{"text that turns binary", "ok\n", "\x00\x00\xff\n", "@@\n-ok\n+<U+0000><U+0000><0xFF>\n"},
		{"a huge file", "", strings.Repeat("x", MaxFileSize+1), "too-large"},
		{"too many lines", "", strings.Repeat("\n", maxShown+1), "too-large"},
		{
			"a new function keeps its comment", "/**\n * Old.\n */\n", "/**\n * New.\n */\nnew()\n\n/**\n * Old.\n */\n",
			"@@\n+/**\n+ * New.\n+ */\n+new()\n+\n /**\n  * Old.\n  */\n",
		},
	} {
		if diff := cmp.Diff(c.want, draw(compareTexts("f", c.before, c.after))); diff != "" {
			t.Errorf("%s:\n%s", c.name, diff)
		}
	}
}

func TestAHugeLineLosesOnlyWhatDidNotChange(t *testing.T) {
	filler, added := strings.Repeat("é; ", 100_000), strings.Repeat("steal(); ", 1000)
	got := draw(compareTexts("f", filler+filler+"\n", filler+added+filler+"\n"))
	if !strings.Contains(got, "«"+added+"»") || len(got) > 2*len(added) || !utf8.ValidString(got) {
		t.Errorf("got %d bytes: %.200q", len(got), got)
	}
}

func TestHeadings(t *testing.T) {
	for _, c := range []struct{ path, above, indent, want string }{
		{"a.go", "func A() {\n}\n\nfunc B() {\n\tif x {\n", "\t\t", "func B() {"},
		{"a.go", "func A() {\n}\n", "", ""},
		{"a.py", "class A:\n  def a(self):\n    pass\n  def b(self):\n", "    ", "def b(self):"},
		{"a.js", "class A {\n  parse(argv) {\n    for (;;) {\n", "      ", "parse(argv) {"},
		{"a.toml", "[a]\nx = 1\n[b]\n", "", "[b]"},
		{"a.md", "# A\n## B\n```\n# comment\n```\n", "", "## B"},
		{"a.go", "func \u202eA() {\n", "\t", "func <U+202E>A() {"},
	} {
		above := c.above + strings.Repeat(c.indent+"x\n", 5)
		if got := compareTexts(c.path, above+c.indent+"1\n", above+c.indent+"2\n").Hunks[0].Heading; got != c.want {
			t.Errorf("%q: got %q, want %q", c.above, got, c.want)
		}
	}
}

func TestRenames(t *testing.T) {
	long := "first line\nsecond line\nthird line\n"
	files := compareTrees(
		map[string]string{"a/x": "same\n", "a/y": "same\n", "edited": long + "1\n", "empty": "", "gone": "other\n"},
		map[string]string{"b/y": "same\n", "c/x": "same\n", "moved": long + "2\n", "void": "", "new": "fresh\n"},
	)
	var got []string
	for _, f := range files {
		got = append(got, fmt.Sprintf("%s>%s +%d -%d", f.OldPath, f.Path, f.Added, f.Removed))
	}
	want := []string{
		"a/y>b/y +0 -0",
		"a/x>c/x +0 -0",
		">empty +0 -0",
		">gone +0 -1",
		"edited>moved +1 -1",
		">new +1 -0",
		">void +0 -0",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestKindsOfFile(t *testing.T) {
	contents := Contents{"1": "a\n", "2": "../secret"}
	for _, c := range []struct {
		file       record.FileChange
		kind, want string
	}{
		{record.FileChange{OldMode: "100644", Old: "1", NewMode: "100755", New: "1"}, "now executable", ""},
		{record.FileChange{OldMode: "100755", Old: "1", NewMode: "100644", New: "1"}, "no longer executable", ""},
		{record.FileChange{NewMode: "120000", New: "2"}, "symbolic link", "@@\n+../secret$\n"},
		{
			record.FileChange{OldMode: "100644", Old: "1", NewMode: "120000", New: "2"},
			"plain file turned into symbolic link", "@@\n-a\n+../secret$\n",
		},
		{
			record.FileChange{OldMode: "160000", Old: "c1", NewMode: "160000", New: "c2"},
			"submodule", "@@\n-Subproject commit «c1»\n+Subproject commit «c2»\n",
		},
		{record.FileChange{NewMode: "100644", New: "not read"}, "", "too-large"},
	} {
		if f := Compare(record.Change{c.file}, contents)[0]; f.Kind() != c.kind || draw(f) != c.want {
			t.Errorf("%+v: got %q and %q", c.file, f.Kind(), draw(f))
		}
	}
}

func TestVisible(t *testing.T) {
	for text, want := range map[string]string{
		"plain\tü 漢字 שלום \uFFFD":  "plain\tü 漢字 שלום \uFFFD",
		"❤️ 👩‍💻 1️⃣ 🏳️‍🌈":          "❤️ 👩‍💻 1️⃣ 🏳️‍🌈",
		"a\u202eb\u2066\u200f":     "a<U+202E>b<U+2066><U+200F>",
		"\x1b[2J\u009b\x7f\n":      "<U+001B>[2J<U+009B><U+007F><U+000A>",
		"a\u200db\u00ad\ufeff":     "a<U+200D>b<U+00AD><U+FEFF>",
		"a\U000E0041\U000E0100":    "a<U+E0041><U+E0100>",
		"a\ufe0f ❤\ufe0f\ufe0f":    "a<U+FE0F> ❤\ufe0f<U+FE0F>",
		"\u3164\u00a0\u2028\u2800": "<U+3164><U+00A0><U+2028><U+2800>",
		"caf\xe9":                  "caf<0xE9>",
	} {
		if got := Text(Visible(text)); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
	if got := VisibleText("a\r\nb\u202e\n"); got != "a\nb<U+202E>\n" {
		t.Errorf("got %q", got)
	}
	if compareTexts("f", "", "\ufeffa\r\n").Invisible || !compareTexts("f", "a\n", "a\n\ufeff\n").Invisible {
		t.Error("a byte order mark is harmless at the start of a file, and only there")
	}
}

func TestFollow(t *testing.T) {
	const before = "a\nlimit = 10\nb\nc\n"
	for _, c := range []struct {
		after   string
		place   Place
		line    int
		changed bool
	}{
		{"new\n" + before, Place{1, 2}, 3, false},
		{"a\n// Why.\nlimit = 20\nb\nc\n", Place{1, 2}, 3, true},
		{"a\nb\nc\n", Place{1, 2}, 2, true},
		{"a\nlimit = 10\n", Place{3, 4}, 2, true},
		{"a\nlimit = 10\nback\nb\nc\n", Place{2, 2}, 3, true},
		{"new\n" + before, Place{2, 2}, 4, false},
		{"new\na\nlimit = 10\nB\nc\n", Place{1, 3}, 3, true},
	} {
		trail := NewTrail(before, c.after)
		if now, changed := trail.Follow(c.place); trail.Line(now) != c.line || changed != c.changed {
			t.Errorf("%v in %q: got line %d, %v", c.place, c.after, trail.Line(now), changed)
		}
	}
}

func anyText() *rapid.Generator[string] {
	piece := rapid.SampledFrom([]string{
		"\n", "\n", "\n", "}\n", "\r\n", "\r", "\t", " ", "a", "if", "total", "(", "é", "漢", "\u0301",
		"\u202e", "\u200d", "\ufe0f", "❤", "\x1b", "\xff", "\x80",
	})
	return rapid.Map(rapid.SliceOfN(piece, 0, 60), func(pieces []string) string { return strings.Join(pieces, "") })
}

// spelling is what a line with its line end should read as in a file.
func spelling(line string, f File) string {
	body, end := cutEnd(line)
	unusual := map[bool]map[string]string{false: {"\r\n": "<CRLF>"}, true: {"\n": "<LF>"}}
	return Text(Visible(body)) + unusual[f.CRLF][end]
}

func TestHunksTurnTheOldTextIntoTheNew(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		var before, after string
		for range rapid.IntRange(1, 4).Draw(t, "parts") {
			shared := anyText().Draw(t, "shared")
			before, after = before+shared+anyText().Draw(t, "old"), after+shared+anyText().Draw(t, "new")
		}
		f, old, now := compareTexts("f", before, after), Split(before), Split(after)
		var made []string
		next := 0
		for _, h := range f.Hunks {
			for _, line := range h.Lines {
				var source string
				if line.Old > 0 {
					made = append(made, old[next:line.Old-1]...)
					next, source = line.Old, old[line.Old-1]
				}
				if line.Op == Add {
					source = now[line.New-1]
				}
				if line.Op != Remove {
					if made = append(made, source); line.New != len(made) {
						t.Fatalf("line %d is numbered %d", len(made), line.New)
					}
				}
				shown := Text(line.Spans)
				if shown != spelling(source, f) || line.Unterminated == strings.HasSuffix(source, "\n") {
					t.Fatalf("%q is shown as %+v", source, line)
				}
				isUnsafe := func(r rune) bool { return r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) }
				if !utf8.ValidString(shown) || strings.ContainsFunc(shown, isUnsafe) {
					t.Fatalf("%q is not safe to show", shown)
				}
			}
		}
		if got := strings.Join(append(made, old[next:]...), ""); got != after {
			t.Fatalf("the hunks give %q, not %q", got, after)
		}
	})
}

func TestWhatIsNotMarkedIsTheSameOnBothLines(t *testing.T) {
	unmarked := func(line string, marked []stretch) string {
		for _, s := range slices.Backward(marked) {
			line = line[:s.start] + line[s.end:]
		}
		return line
	}
	property.Check(t, func(t *rapid.T) {
		head, tail := anyText().Draw(t, "head"), anyText().Draw(t, "tail")
		before, after := head+anyText().Draw(t, "old")+tail, head+anyText().Draw(t, "new")+tail
		if x, y := compareWords(before, after); x != nil && unmarked(before, x) != unmarked(after, y) {
			t.Fatalf("%q and %q are left", unmarked(before, x), unmarked(after, y))
		}
	})
}
