package present

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/diff"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/sheet"
)

// A risk is a reason to read a file early.
type risk struct {
	rank rank
	why  string
}

// risks lists those of a file, the gravest first.
func (g guide) risks(f sheet.File) (risks []risk) {
	add := func(r rank, applies bool, why string) {
		if applies {
			risks = append(risks, risk{r, why})
		}
	}
	open, untested, uncovered := g.countMarks(f.Marks)
	judge := cmp.Or(g.judges[f.Path], g.judges[f.OldPath])
	weakening := g.weakening(f.File)
	isRuled := func(r config.ApprovalRule) bool {
		// A rule that covers every file tells none of them apart.
		return !slices.Contains(r.Paths, "**") && (r.Paths.Match(f.Path) || f.OldPath != "" && r.Paths.Match(f.OldPath))
	}
	isOdd := func(s diff.Span) bool { return s.Escape }

	add(withFindings, open > 0, phrase.Count(open, "open finding"))
	add(withInvisible, f.Invisible, "invisible characters")
	add(withInvisible, slices.ContainsFunc(diff.Visible(f.Path), isOdd), "invisible characters in its name")
	add(ownJudge, judge != "", "touches "+judge)
	add(ownJudge, path.Base(f.Path) == ".gitattributes", "changes how files are shown")
	add(weakerTests, weakening != "", weakening)
	add(underRule, slices.ContainsFunc(g.rules, isRuled), "under an approval rule")
	add(unusual, f.New != "" && f.Kind() != "", f.Kind())
	add(unproven, f.New != "" && f.Omitted == diff.TooLarge, "too large to show")
	add(unproven, f.New != "" && f.Omitted == diff.Binary && !isMedia(f.Path), "binary, so not shown")
	add(unproven, untested > 0, phrase.Count(untested, "untested hunk"))
	add(unproven, uncovered > 0, phrase.Count(uncovered, "uncovered line"))
	return risks
}

// isMedia reports whether a file is named as a picture or a font, which nobody expects to read.
func isMedia(file string) bool {
	media := []string{".png", ".jpg", ".jpeg", ".gif", ".webp", ".ico", ".pdf", ".woff", ".woff2", ".ttf"}
	return slices.Contains(media, strings.ToLower(path.Ext(file)))
}

// countMarks counts the findings that a person must settle, the untested hunks and the uncovered lines.
func (g guide) countMarks(marks []sheet.Mark) (open, untested, uncovered int) {
	for _, m := range marks {
		switch m.Kind {
		case sheet.Finding:
			if slices.ContainsFunc(g.findings, func(f record.Finding) bool { return f.ID == m.Finding && f.Blocks() }) {
				open++
			}
		case sheet.Untested:
			untested++
		case sheet.Uncovered:
			uncovered += m.Last - m.First + 1
		}
	}
	return open, untested, uncovered
}

var (
	assertion = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\b([aA]ssert|expect[(.]|require\.|t\.(Error|Fatal)|pytest\.raises)|\.should\b`)
	})
	skip = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(
			`\.Skip(f|Now)?\(|\b(it|test|describe|mark|pytest|unittest|self)\.(skip|only|xfail)|` +
				`\bx(it|describe)\(|@(Disabled|Ignore)\b|#\[ignore`)
	})
)

// weakening says how a change makes a test file ask for less, or returns "". It goes by
// the usual words of test libraries, and so only orders the reading: gates do the proving.
func (g guide) weakening(f diff.File) string {
	switch {
	case f.Old == "" || !g.isTest(cmp.Or(f.OldPath, f.Path)):
		return ""
	case f.New == "":
		return "deleted test"
	case !g.isTest(f.Path):
		return "no longer named as a test"
	case gain(f, skip()) > 0:
		return "skips a test"
	case gain(f, assertion()) < 0:
		return "fewer assertions"
	}
	return ""
}

// gain is how many more lines match after the change than before.
func gain(f diff.File, pattern *regexp.Regexp) (n int) {
	for _, h := range f.Hunks {
		for _, line := range h.Lines {
			switch {
			case line.Op == diff.Keep || !pattern.MatchString(diff.Text(line.Spans)):
			case line.Op == diff.Add:
				n++
			default:
				n--
			}
		}
	}
	return n
}
