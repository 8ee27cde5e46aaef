package terminal

import (
	"fmt"
	"strings"
	"testing"
	"unicode"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/git-pdca/gh-pdca/internal/diff"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/sheet"
)

// numbered returns a file of 60 lines, in which those with some numbers are replaced.
func numbered(with string, replaced ...int) string {
	lines := make([]string, 60)
	for i := range lines {
		lines[i] = fmt.Sprintf("line %d\n", i+1)
	}
	for _, n := range replaced {
		lines[n-1] = with + "\n"
	}
	return strings.Join(lines, "")
}

// changed returns the diff of a numbered file, with one hunk for each replaced line.
func changed(path, with string, replaced ...int) sheet.File {
	f := diff.File{FileChange: record.FileChange{Path: path, OldMode: record.ModeFile, NewMode: record.ModeFile}}
	for _, at := range replaced {
		var hunk diff.Hunk
		for n := at - 3; n <= at+3; n++ {
			line := diff.Line{Old: n, New: n, Spans: diff.Visible(fmt.Sprint("line ", n))}
			if n == at {
				hunk.Lines = append(hunk.Lines, diff.Line{Op: diff.Remove, Old: n, Spans: line.Spans})
				line = diff.Line{Op: diff.Add, New: n, Spans: diff.Visible(with)}
			}
			hunk.Lines = append(hunk.Lines, line)
		}
		f.Hunks, f.Added, f.Removed = append(f.Hunks, hunk), f.Added+1, f.Removed+1
	}
	return sheet.File{File: f}
}

func oneLine() *sheet.Sheet {
	return &sheet.Sheet{
		Loop: "fix/change", Target: "main", Content: "seal",
		Asked:  []sheet.Section{{Title: "Defect", Text: "It is broken"}, {Title: "Scope", Text: "This only"}},
		Proven: []string{"test passed."}, Unproven: []string{"That a test fails without it."},
		Gates: []sheet.Gate{{ID: "test", Result: record.Pass, Command: "make test"}},
		Files: []sheet.File{changed("a.go", "mended", 20)},
	}
}

// held has a red gate, a finding away from any hunk, an untested line and a folded file.
func held() *sheet.Sheet {
	s := oneLine()
	s.Obstacle = "gate lint is red"
	s.Gates = append(s.Gates, sheet.Gate{ID: "lint", Result: record.Fail, Output: "\x1b[31mbad\x1b[0m"})
	s.Findings = []record.Finding{
		{
			ID:       "f-1",
			Kind:     record.Human,
			Open:     true,
			Text:     "Is it safe?",
			Location: record.Location{Path: "a.go", Line: 35},
		},
	}
	s.Files = []sheet.File{changed("a.go", "mended", 20, 50), changed("go.sum", "hash", 10)}
	s.Files[0].Marks = []sheet.Mark{{Kind: sheet.Finding, First: 35, Finding: "f-1"}, {Kind: sheet.Untested, First: 50}}
	s.Files[1].Folded = "lock file"
	return s
}

func secondLook() *sheet.Sheet {
	s := oneLine()
	s.Files = []sheet.File{changed("a.go", "mended", 20, 50)}
	at := record.Location{Path: "a.go", Line: 20}
	s.Earlier = &sheet.Earlier{
		Note: record.Note{By: "mate", Reason: "Not yet"}, Token: record.TokenIterateDo,
		Comments: []sheet.EarlierComment{{Comment: record.Comment{Location: at, Text: "Rename it"}, Now: at}},
		Since:    []sheet.File{changed("a.go", "mended", 50)},
	}
	return s
}

func reviewOf(s *sheet.Sheet, kept *sheet.Answer) Review {
	return Review{
		Sheet: s, Colour: true,
		Lines: func(sheet.File) ([]diff.Line, error) { return diff.Range(numbered("mended", 20, 50), 1, 60), nil },
		Keep:  func(a sheet.Answer) error { *kept = a; return nil },
	}
}

func opened(s *sheet.Sheet, kept *sheet.Answer, columns, height int) *screen {
	shown := newScreen(reviewOf(s, kept))
	shown.Update(tea.WindowSizeMsg{Width: columns, Height: height})
	return shown
}

// typeKeys presses each key: ⏎ is Enter, ⎋ Escape and ⌫ Backspace. At … the person waits for the question.
func (s *screen) typeKeys(keys string) {
	for _, r := range keys {
		code, special := map[rune]rune{'⏎': tea.KeyEnter, '⎋': tea.KeyEscape, '⌫': tea.KeyBackspace}[r]
		switch {
		case r == '…' && s.question != nil:
			s.Update(s.question)
		case special:
			s.Update(tea.KeyPressMsg{Code: code})
		case r != '…':
			s.Update(tea.KeyPressMsg{Code: r, Text: string(r)})
		}
	}
}

func (s *screen) shows() string {
	var b strings.Builder
	for line := range strings.Lines(ansi.Strip(s.View().Content)) {
		b.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
	return b.String()
}

func TestWhatIsSigned(t *testing.T) {
	const nothing = "nothing"
	for _, test := range []struct {
		sheet func() *sheet.Sheet
		keys  string
		want  record.Token
	}{
		{oneLine, "A…y", record.TokenAccept},
		{oneLine, "Ay", nothing},
		{oneLine, "⏎⏎…⏎y", nothing},
		{oneLine, "A…⏎⏎", nothing},
		{oneLine, "A…jy", nothing},
		{oneLine, "a…y", nothing},
		{oneLine, "A…⎋Ay", nothing},
		{oneLine, "R⏎…y", nothing},
		{oneLine, "Rno⏎…y", record.TokenIterateDo},
		{oneLine, "]cno⏎P⏎…y", record.TokenIteratePlan},
		{oneLine, "]cno⏎X⏎…y", nothing},
		{oneLine, "Xmoot⏎…y", record.TokenDiscontinue},
		{oneLine, "S…y", nothing},
		{held, "A…y", nothing},
		{held, "Axold⏎A…y", nothing},
		{held, "Axold⏎S…y", ""},
		{held, "Axold⏎Axsafe⎋A…y", nothing},
		{held, "Axold⏎Axsafe⏎A…y", record.TokenAccept},
	} {
		s, got := opened(test.sheet(), &sheet.Answer{}, 80, 24), record.Token(nothing)
		s.typeKeys(test.keys)
		if s.exit == Sign {
			got = s.question.token
		}
		if got != test.want {
			t.Errorf("%s signs %q, want %q\n%s", test.keys, got, test.want, s.shows())
		}
	}
}

func TestWhatIsKept(t *testing.T) {
	on := func(line int, side record.Side, code, text string) []record.Comment {
		return []record.Comment{
			{Location: record.Location{Path: "a.go", Line: line}, Side: side, Code: code, Text: text},
		}
	}
	for _, test := range []struct {
		sheet func() *sheet.Sheet
		keys  string
		want  sheet.Answer
	}{
		{oneLine, "]jcwhy⏎", sheet.Answer{Comments: on(20, record.After, "mended", "why")}},
		{oneLine, "]cwhy⎋", sheet.Answer{Comments: on(20, record.Before, "line 20", "why")}},
		{oneLine, "}cwhy⏎", sheet.Answer{Comments: on(0, record.After, "", "why")}},
		{oneLine, "]jcwhy⏎c⌫o⏎", sheet.Answer{Comments: on(20, record.After, "mended", "who")}},
		{oneLine, "]jcwhy⏎jdu", sheet.Answer{Comments: on(20, record.After, "mended", "why")}},
		{oneLine, "]jcwhy⏎dRso⎋", sheet.Answer{Comments: []record.Comment{}, Reason: "so"}},
		{oneLine, "]+/line 10⏎chere⏎", sheet.Answer{Comments: on(10, record.After, "line 10", "here")}},
		{secondLook, "]cwhy⏎", sheet.Answer{Comments: on(50, record.After, "mended", "why")}},
		{held, "fxol⎋xd⏎", sheet.Answer{Clears: []sheet.Clearance{{ID: "lint", Reason: "old"}}}},
	} {
		var kept sheet.Answer
		opened(test.sheet(), &kept, 80, 24).typeKeys(test.keys)
		if d := cmp.Diff(test.want, kept); d != "" {
			t.Errorf("after %s: %s", test.keys, d)
		}
	}
}

func TestWhatIsShown(t *testing.T) {
	for _, test := range []struct {
		sheet            func() *sheet.Sheet
		keys             string
		height           int
		want, mustBeGone string
	}{
		{oneLine, "", 24, "23 23   line 23", "%"},
		{oneLine, "]+", 60, "33 33   line 33\n       ⋯ 27 lines", "line 34"},
		{held, "", 60, "Gate lint: fail\n       bad", "hash"},
		{held, "", 60, "50?+ mended\n       ? No test fails without the change to line 50", "line 35"},
		{held, "Axok⏎A", 60, "35 35   line 35\n▌      ! Finding", "at a.go:35"},
		{held, "}}⏎", 60, "+ hash", "folded"},
		{held, "]z", 60, "Is it safe?", "mended"},
		{secondLook, "", 60, "a.go:20  this line has NOT changed\n     Rename it", "line 20"},
		{secondLook, "", 12, "Last time", "Defect"},
		{secondLook, "v", 60, "20 + mended\n       ↺ Last time", "Changed since"},
	} {
		s := opened(test.sheet(), &sheet.Answer{}, 80, test.height)
		s.typeKeys(test.keys)
		if got := s.shows(); !strings.Contains(got, test.want) || strings.Contains(got, test.mustBeGone) {
			t.Errorf("after %q, want %q and no %q in:\n%s", test.keys, test.want, test.mustBeGone, got)
		}
	}
}

func TestWrapLosesNothingAndAlignsTabs(t *testing.T) {
	var got []string
	for _, line := range wrap([]part{{text: "日\tab"}, {"c\t本語x", toneBold}}, 9, anywhere) {
		got = append(got, row{parts: line}.text())
	}
	if d := cmp.Diff([]string{"日  abc ", "本語x"}, got); d != "" {
		t.Error(d)
	}
}

func TestAnyTextAndKeysStayOnTheScreen(t *testing.T) {
	awkward := []string{
		"a",
		"word ",
		"\t",
		"\n",
		"\r",
		"\x1b]0;x\a",
		"\x1b[2J",
		"\u009b",
		"\u202e",
		"日本",
		"e\u0301",
		"\xff",
	}
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(awkward), 1, 40).Draw(t, "text"), "")
		s := held()
		s.Earlier = secondLook().Earlier
		s.Title, s.Target, s.Obstacle, s.Notes = text, text, text, []string{text}
		s.Asked = append(s.Asked, sheet.Section{Title: text, Text: text})
		s.Gates[1].Command, s.Gates[1].Output, s.Findings[0].Text = text, text, text
		s.Earlier.By, s.Earlier.Comments[0].Text, s.Earlier.Comments[0].Code = text, text, text
		s.Files = append(s.Files, changed(text, text, 9))
		shown := opened(s, &sheet.Answer{}, 80, 24)
		for range 3 {
			columns, height := rapid.IntRange(30, 130).Draw(t, "columns"), rapid.IntRange(8, 40).Draw(t, "height")
			shown.Update(tea.WindowSizeMsg{Width: columns, Height: height})
			keys := rapid.SampledFrom([]rune("jjk bgG][}{fFnl⏎⏎+zv/cxduARS?⎋…"))
			shown.typeKeys(rapid.StringOfN(keys, 0, 12, -1).Draw(t, "keys"))
			view := shown.View().Content
			lines := strings.Split(view, "\n")
			if len(lines) != height || strings.Contains(view, "\x1b]") || strings.Contains(view, "\x1b[2J") {
				t.Fatalf("want %d lines of text, got %q", height, lines)
			}
			steers := func(r rune) bool { return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) }
			for _, line := range lines {
				if ansi.StringWidth(line) > columns || strings.ContainsFunc(ansi.Strip(line), steers) {
					t.Fatalf("%q is not text of at most %d columns", line, columns)
				}
			}
		}
	})
}

// BenchmarkLargeChange lays out and draws 5,000 changed lines in 200 files, as an edit or a resize does.
func BenchmarkLargeChange(b *testing.B) {
	s := oneLine()
	for i := range 200 {
		s.Files = append(s.Files, changed(fmt.Sprint(i, ".go"), "\treturn fmt.Errorf(\"read %s: %w\", name, err)",
			10, 20, 30, 40, 50, 60, 70, 80, 90, 100, 110, 120, 130))
	}
	shown := opened(s, &sheet.Answer{}, 160, 50)
	for b.Loop() {
		shown.refresh()
		shown.View()
	}
}
