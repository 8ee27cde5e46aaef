package gates

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/gatefile"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// codeFoundProblems is how linters exit when they ran to the end and have results.
const codeFoundProblems = 1

// lintResult is a result of a sarif file, with its place in the repository.
type lintResult struct {
	gatefile.Result
	at   record.Location
	mark lintMark
}

// lintMark is what a result keeps when its line moves.
type lintMark struct {
	Path string
	// What is a digest of the rule, the message less its numbers, and the code on the line.
	What record.Digest
}

func (c *checkout) readResults(pattern string) ([]lintResult, error) {
	var all []lintResult
	err := c.eachFile("sarif", pattern, func(r io.Reader) error {
		results, err := gatefile.ReadResults(r)
		for _, result := range results {
			found := lintResult{Result: result}
			if file := c.find(result.File); file != "" {
				found.at = record.Location{Path: file, Line: result.Line}
			}
			all = append(all, found)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	slices.SortFunc(all, func(a, b lintResult) int {
		return cmp.Or(cmp.Compare(a.at.Path, b.at.Path), cmp.Compare(a.at.Line, b.at.Line),
			cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Message, b.Message))
	})
	for i, r := range all {
		words := strings.Join(strings.FieldsFunc(c.bare.Replace(r.Message), unicode.IsDigit), "")
		all[i].mark = lintMark{r.at.Path, record.NewFields("lint").Add(r.Rule, words, c.line(r.at)).Digest()}
	}
	return all, nil
}

// judgeResults makes a finding of each result that the change brought in.
func (s *session) judgeResults(gate config.Gate, head handIn, base baseline) (outcome, error) {
	o := head.outcome
	if len(head.results) == 0 {
		return o, nil
	}
	fresh, err := s.broughtIn(head.results, base)
	if err != nil {
		return outcome{}, err
	}
	for _, r := range fresh {
		kind := record.Impl
		if r.Minor {
			kind = record.Standing
		}
		text := head.in.scrub.text(strings.TrimPrefix(r.Rule+": "+r.Message, ": "))
		o.findings = append(o.findings, record.NewGateFinding(kind, text, r.at, r.mark.Path, string(r.mark.What)))
	}
	// A linter that fails on the base in the same way says nothing of the change by its exit code.
	failsAsBefore := o.exitCode == codeFoundProblems && base.ExitCode == codeFoundProblems && len(base.Results) > 0
	counts := fmt.Sprintf("%s, %d from before the change",
		phrase.Count(len(fresh), "new result"), len(head.results)-len(fresh))
	switch {
	case gate.JUnit != "":
		return o, nil
	case o.result == record.Pass, failsAsBefore:
		return o.as(record.Pass, counts), nil
	case o.exitCode == codeFoundProblems && len(fresh) > 0:
		return o.as(record.Fail, counts), nil
	}
	return o, nil
}

// broughtIn returns the results that the base does not have. Of several that are alike, those on added
// lines are the new ones. If the base gave no results, all on added lines are new, and all with no place.
func (s *session) broughtIn(results []lintResult, base baseline) ([]lintResult, error) {
	changed := map[string]record.FileChange{}
	for _, f := range s.Change {
		changed[f.Path] = f
	}
	// A result may follow its file from a path that the change deletes to one that it adds.
	portable := func(m lintMark) lintMark {
		if f, ok := changed[m.Path]; ok && (f.Old == "" || f.New == "") {
			m.Path = "/moved"
		}
		return m
	}
	old := map[lintMark]int{}
	for _, m := range base.Results {
		old[portable(m)]++
	}
	var onOldLines, onAddedLines []lintResult
	added := map[string][]int{}
	for _, r := range results {
		f, isChanged := changed[r.at.Path]
		if _, known := added[f.Path]; isChanged && !known {
			numbers, err := s.addedLines(f)
			if err != nil {
				return nil, err
			}
			added[f.Path] = numbers
		}
		_, isAdded := slices.BinarySearch(added[r.at.Path], r.at.Line)
		if isAdded || r.at.Path == "" || isChanged && r.at.Line == 0 {
			onAddedLines = append(onAddedLines, r)
		} else {
			onOldLines = append(onOldLines, r)
		}
	}
	if base.unknown != "" {
		return onAddedLines, nil
	}
	return slices.DeleteFunc(append(onOldLines, onAddedLines...), func(r lintResult) bool {
		old[portable(r.mark)]--
		return old[portable(r.mark)] >= 0
	}), nil
}
