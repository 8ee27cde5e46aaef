package gates

import (
	"errors"
	"fmt"
	"io"
	"path"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/gatefile"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// coveredFile is what a coverage file says of the lines that the change adds to one file.
type coveredFile struct {
	added []int
	// ran has the added lines that are code, and says whether a test ran each.
	ran map[int]bool
	// listed is set if the coverage file has any line of this one.
	listed bool
}

func (f *coveredFile) add(span gatefile.Span) {
	f.listed = true
	i, _ := slices.BinarySearch(f.added, span.First)
	for ; i < len(f.added) && f.added[i] <= span.Last; i++ {
		f.ran[f.added[i]] = f.ran[f.added[i]] || span.Ran
	}
}

// gaps returns the first and last line of each stretch of added code that no test ran.
func (f *coveredFile) gaps() (gaps [][2]int) {
	open := false
	for i, line := range f.added {
		ran, isCode := f.ran[line]
		open = open && !ran && f.added[i-1] == line-1
		switch {
		case !isCode || ran:
		case open:
			gaps[len(gaps)-1][1] = line
		default:
			gaps, open = append(gaps, [2]int{line, line}), true
		}
	}
	return gaps
}

// judgeCoverage lists the changed lines that no test ran. They are for the signer to weigh, and hold nothing.
func (s *session) judgeCoverage(gate config.Gate, h handIn) (outcome, error) {
	files := map[string]*coveredFile{}
	for _, f := range s.Change {
		if f.New == "" || isTest(gate, f.Path) || !watches(gate, f.Path) {
			continue
		}
		added, err := s.addedLines(f)
		if err != nil {
			return outcome{}, err
		}
		files[f.Path] = &coveredFile{added: added, ran: map[int]bool{}}
	}
	// measured holds the extensions of the files that the tool measures.
	measured := map[string]bool{}
	unread := h.in.eachFile("coverage", gate.Coverage, func(r io.Reader) error {
		return gatefile.ReadCoverage(r, func(span gatefile.Span) {
			measured[path.Ext(span.File)] = true
			if f := files[h.in.find(span.File, span.Roots...)]; f != nil {
				f.add(span)
			}
		})
	})
	if unread == nil && len(measured) == 0 {
		unread = errors.New("the coverage file " + gate.Coverage + " measures no line")
	}
	if unread != nil {
		return h.refuse(unread), nil
	}
	o, code, ran, unlisted := h.outcome, 0, 0, 0
	for _, name := range s.Change.Paths() {
		f := files[name]
		if f == nil || len(f.added) == 0 {
			continue
		}
		if !f.listed && measured[path.Ext(name)] {
			unlisted++
			text := name + " is not in the coverage file: no test loads it, or it has no code to run."
			o.findings = append(o.findings,
				record.NewGateFinding(record.Standing, text, record.Location{Path: name}, "unlisted", name))
		}
		for _, gap := range f.gaps() {
			o.findings = append(o.findings, h.in.gapFinding(name, gap[0], gap[1]))
			o.uncovered = append(o.uncovered, record.LineRange{Path: name, First: gap[0], Last: gap[1]})
		}
		code += len(f.ran)
		for _, didRun := range f.ran {
			if didRun {
				ran++
			}
		}
	}
	said := fmt.Sprintf("tests ran %d of %s of code", ran, phrase.Count(code, "changed line"))
	if unlisted > 0 {
		said += ", with " + phrase.Count(unlisted, "file") + " not measured"
	}
	return o.as(record.Pass, said+"; "+o.evidence), nil
}

func (c *checkout) gapFinding(file string, first, last int) record.GateFinding {
	at := record.Location{Path: file, Line: first}
	text := fmt.Sprintf("No test ran lines %d to %d of %s.", first, last, file)
	if first == last {
		text = fmt.Sprintf("No test ran line %d of %s.", first, file)
	}
	return record.NewGateFinding(record.Standing, text, at, "not-run", file, c.line(at))
}
