package present

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/diff"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/sheet"
)

// A rank is a file's place in the reading order.
type rank int

const (
	withFindings rank = iota
	withInvisible
	ownJudge
	weakerTests
	underRule
	unusual
	// unproven is the first rank that leaves a folded file folded.
	unproven
	code
	loneTests
	docs
	folded
)

// A guide knows what bears on the order in which to read a change. Its maps are by path.
type guide struct {
	findings []record.Finding
	marks    map[string][]sheet.Mark
	folds    map[string]string
	// judges says which part of the change's own judge a file is.
	judges map[string]string
	rules  []config.ApprovalRule
	isTest func(file string) bool
}

type ranked struct {
	sheet.File
	rank rank
	// beside is the path by which the file is sorted within its rank. A test has that of its code.
	beside string
}

// arrange puts files in reading order: the risky and unproven, then code with its tests, then docs, then the folded.
func (g guide) arrange(files []diff.File) []sheet.File {
	all := make([]ranked, len(files))
	for i, f := range files {
		all[i] = g.place(f)
	}
	putTestsByTheirCode(all)
	slices.SortStableFunc(all, func(a, b ranked) int {
		if order := cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(a.beside, b.beside)); order != 0 {
			return order
		}
		return cmp.Compare(a.follows(), b.follows())
	})
	arranged := make([]sheet.File, len(all))
	for i, r := range all {
		arranged[i] = r.File
	}
	return arranged
}

// follows sorts a file before those that stand beside it.
func (r ranked) follows() string {
	if r.beside == r.Path {
		return ""
	}
	return r.Path
}

func (g guide) place(f diff.File) ranked {
	r := ranked{File: sheet.File{File: f, Marks: g.marks[f.Path]}, rank: code, beside: f.Path}
	risks := g.risks(r.File)
	switch fold := g.folds[f.Path]; {
	case fold != "" && (len(risks) == 0 || risks[0].rank >= unproven):
		r.rank, r.Folded = folded, fold
	case len(risks) > 0:
		whys := make([]string, len(risks))
		for i, risk := range risks {
			whys[i] = risk.why
		}
		r.rank, r.Why = risks[0].rank, strings.Join(whys, ", ")
	case g.isTest(f.Path):
		r.rank = loneTests
	case isDoc(f.Path):
		r.rank = docs
	}
	return r
}

func isDoc(file string) bool {
	name := strings.ToLower(path.Base(file))
	return slices.Contains([]string{".md", ".markdown", ".rst", ".adoc"}, path.Ext(name)) ||
		slices.Contains([]string{"readme", "license", "notice", "changelog"}, strings.TrimSuffix(name, ".txt")) ||
		strings.HasPrefix(file, "docs/") && slices.Contains([]string{".txt", ".png", ".jpg", ".svg"}, path.Ext(name))
}

// putTestsByTheirCode moves each test behind the code that it is named for, preferring that in its own directory.
func putTestsByTheirCode(files []ranked) {
	byName := map[string]string{}
	for _, f := range files {
		if f.rank == code {
			name := subjectOf(f.Path)
			byName[name] = cmp.Or(byName[name], f.Path)
			byName[path.Dir(f.Path)+"/"+name] = f.Path
		}
	}
	for i, f := range files {
		name := subjectOf(f.Path)
		if tested := cmp.Or(byName[path.Dir(f.Path)+"/"+name], byName[name]); f.rank == loneTests && tested != "" {
			files[i].rank, files[i].beside = code, tested
		}
	}
}

// subjectOf gives "parser" for parser.go, and for parser_test.go, test_parser.py, parser.spec.ts and ParserTest.java.
func subjectOf(file string) string {
	name, _, _ := strings.Cut(path.Base(file), ".")
	name = strings.TrimPrefix(name, "test_")
	for _, suffix := range []string{"_test", "_spec", "Tests", "Test"} {
		name = strings.TrimSuffix(name, suffix)
	}
	return strings.ToLower(strings.Trim(name, "_"))
}
