package terminal

import (
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/sheet"
)

// contextStep is how many more lines one key shows, on either side.
const contextStep = 10

func (s *screen) at() spot { return s.rows[s.cursor].spot }

func (s *screen) resize(columns, height int) {
	first := len(s.rows) == 0
	s.columns, s.height = max(columns, 20), max(height, 4)
	s.refresh()
	if first {
		// Whoever looks a second time has read the brief, so what is new gets the room.
		s.cursor = max(0, s.find(func(at spot) bool { return at.kind == kindEarlier }))
		s.top = s.cursor
	}
	if s.editor != nil {
		s.editor.fit(s.columns, s.height)
	}
}

// refresh lays the page out anew. The cursor stays on what it was on, or else on what stood above that.
func (s *screen) refresh() {
	var trail []spot
	for i := s.cursor; i >= 0 && i < len(s.rows) && len(trail) < 200; i-- {
		trail = append(trail, s.rows[i].spot)
	}
	s.layOut(s.columns - 1) // The first column is the cursor's.
	if len(s.rows) == 0 {
		s.rows = []row{{}}
	}
	cursor := min(s.cursor, len(s.rows)-1)
	for _, was := range trail {
		if i := s.find(func(at spot) bool { return at == was }); i >= 0 {
			cursor = i
			break
		}
	}
	s.cursor, s.top = cursor, s.top+cursor-s.cursor
}

// scrollToCursor keeps the cursor on the screen, and a little away from its edges.
func (s *screen) scrollToCursor() {
	body := s.bodyHeight()
	margin := min(3, (body-1)/2)
	s.top = min(max(s.top, s.cursor+margin+1-body), s.cursor)
	s.top = max(0, min(s.top, len(s.rows)-body))
}

// move moves the cursor, and reports whether the key is one that does.
func (s *screen) move(key string) bool {
	body := s.bodyHeight()
	switch key {
	case "j", "down":
		s.cursor++
	case "k", "up":
		s.cursor--
	case "space", "pgdown", "ctrl+f":
		s.scroll(max(body-1, 1))
	case "b", "pgup", "ctrl+b":
		s.scroll(-max(body-1, 1))
	case "ctrl+d":
		s.scroll(body / 2)
	case "ctrl+u":
		s.scroll(-body / 2)
	case "g", "home":
		s.cursor = 0
	case "G", "end":
		s.cursor = len(s.rows) - 1
	case "]":
		s.jump(1, stopHunk, "No more changes below.")
	case "[":
		s.jump(-1, stopHunk, "No more changes above.")
	case "}", "tab":
		s.jump(1, stopFile, "No more files below.")
	case "{", "shift+tab":
		s.jump(-1, stopFile, "No more files above.")
	case "f":
		s.jump(1, stopRemark, "No more findings or comments below.")
	case "F":
		s.jump(-1, stopRemark, "No more findings or comments above.")
	case "n":
		s.search(1)
	case "N":
		s.search(-1)
	case "l":
		path := s.at().path
		s.goTo(func(at spot) bool { return at.kind == kindListed && at.id == path }, isFileName)
	default:
		return false
	}
	s.cursor = max(0, min(s.cursor, len(s.rows)-1))
	return true
}

func (s *screen) scroll(by int) { s.cursor, s.top = s.cursor+by, s.top+by }

func (s *screen) jump(step int, to stop, none string) {
	for i := s.cursor + step; i >= 0 && i < len(s.rows); i += step {
		if s.rows[i].stops&to != 0 {
			s.land(i)
			return
		}
	}
	s.tell(none)
}

// land puts the cursor on a row, with room to read what follows it.
func (s *screen) land(i int) {
	s.cursor, s.top = i, i-s.bodyHeight()/3
	if s.rows[i].stops&stopFile != 0 {
		s.top = i
	}
}

// goTo lands on the first row that matches, and tries each way of matching until one does.
func (s *screen) goTo(ways ...func(spot) bool) {
	for _, match := range ways {
		if i := s.find(match); i >= 0 {
			s.land(i)
			return
		}
	}
}

func isFileName(at spot) bool { return at.kind == kindListed || at.kind == kindFile }

func isFile(path string) func(spot) bool {
	return func(at spot) bool { return at.kind == kindFile && at.path == path }
}

func isLine(path string, line int) func(spot) bool {
	return func(at spot) bool { return at.kind == kindCode && at.path == path && at.new == line && line != 0 }
}

// search goes to the next row that has the sought text in any case, and on from the other end.
func (s *screen) search(step int) {
	sought := strings.ToLower(s.sought)
	if sought == "" {
		s.tell("Press / to search.")
		return
	}
	for n := 1; n <= len(s.rows); n++ {
		i := (s.cursor + step*n + len(s.rows)) % len(s.rows)
		if strings.Contains(strings.ToLower(s.rows[i].text()), sought) {
			s.land(i)
			return
		}
	}
	s.tell("Not found in what is unfolded: " + name(s.sought))
}

// open does the obvious thing with the row under the cursor. It never decides.
func (s *screen) open() {
	switch at := s.at(); at.kind {
	case kindSection, kindFile:
		s.fold()
	case kindListed:
		s.unfold(at.id)
		s.refresh()
		s.goTo(isFile(at.id))
	case kindGap:
		s.moreContext()
	case kindComment:
		s.editComment()
	case kindFinding:
		if at.path == "" {
			s.goToFinding(at.id)
		}
	case kindEarlier:
		if at.index >= 0 {
			now := s.Sheet.Earlier.Comments[at.index].Now
			s.goToLine(now.Path, now.Line)
		}
	default:
		s.cursor = min(s.cursor+1, len(s.rows)-1)
	}
}

// goToFinding lands on a finding or a gate: beside its code if it has any, and otherwise among the evidence.
func (s *screen) goToFinding(id string) {
	for _, f := range s.Sheet.Findings {
		if string(f.ID) == id && f.Path != "" {
			s.goToLine(f.Path, f.Line)
		}
	}
	isIt := func(at spot) bool { return (at.kind == kindFinding || at.kind == kindGate) && at.id == id }
	s.goTo(func(at spot) bool { return isIt(at) && at.path != "" }, isIt)
}

// goToLine lands on a line of a file, and first brings it into view.
func (s *screen) goToLine(path string, line int) {
	if !slices.ContainsFunc(s.Sheet.Files, func(f sheet.File) bool { return f.Path == path }) {
		s.tell("That place is not part of the change.")
		return
	}
	if s.file(path) == nil {
		s.sinceOnly = false
	}
	s.unfold(path)
	var err error
	if line != 0 {
		err = s.widen(path, line-3, line+3)
	}
	s.changed(err)
	s.goTo(isLine(path, line), isFile(path))
}

// fold folds the file or the document under the cursor, or unfolds it.
func (s *screen) fold() {
	at := s.at()
	if at.path != "" {
		at = spot{kind: kindFile, path: at.path}
	} else if at.kind != kindSection {
		return
	}
	s.cursor = s.find(func(other spot) bool { return other == at })
	s.top = min(s.top, s.cursor)
	s.toggle(at)
	s.refresh()
}

// moreContext shrinks the gap under the cursor, or else the gaps above and below it.
func (s *screen) moreContext() {
	at := s.at()
	if at.path == "" {
		s.tell("Move to a line of code first.")
		return
	}
	if at.kind == kindGap {
		if at.new > 1 {
			s.changed(s.widen(at.path, at.new, min(at.new+contextStep-1, at.last)))
		}
		s.changed(s.widen(at.path, max(at.last-contextStep+1, at.new), at.last))
		s.goTo(func(to spot) bool {
			return to.kind == kindGap && to.path == at.path && to.new >= at.new && to.last <= at.last
		})
		return
	}
	edge := func(step int) (line int) {
		for i := s.cursor; i >= 0 && i < len(s.rows) && s.rows[i].path == at.path && s.rows[i].kind != kindGap; i += step {
			if s.rows[i].kind == kindCode && s.rows[i].new != 0 {
				line = s.rows[i].new
			}
		}
		return line
	}
	first, last := edge(-1), edge(1)
	s.changed(s.widen(at.path, first-contextStep, max(first, last)+contextStep))
}

// switchView goes from what changed since last time to the whole change, or back.
func (s *screen) switchView() {
	if !s.knowsSince() {
		s.tell("This is the whole change, and there is no earlier one to compare it with.")
		return
	}
	was := s.at()
	s.sinceOnly = !s.sinceOnly
	s.refresh()
	s.goTo(isLine(was.path, was.new), isFile(was.path), isFileName)
}
