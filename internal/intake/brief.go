package intake

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// Brief reads brief.md, whose git blob is given. The parts of the result join
// to data. An error is a fault.Held that the caller prefixes with the file's name.
func Brief(data []byte, blob record.ObjectID) (*record.Brief, error) {
	return readBrief(data, blob, briefSpans)
}

// BriefWithoutHeadings is Brief as bundle format 1 has it, where no heading is a field.
func BriefWithoutHeadings(data []byte, blob record.ObjectID) (*record.Brief, error) {
	return readBrief(data, blob, spans)
}

func readBrief(data []byte, blob record.ObjectID, find func([]line) []span) (*record.Brief, error) {
	src, err := decode(data, record.MaxBriefSize)
	if err != nil {
		return nil, err
	}
	lines := scan(src)
	b := &record.Brief{Blob: blob, Parts: []record.BriefPart{}}
	found := find(lines)
	if i := briefTitle(lines, found); i >= 0 {
		b.Title = lines[i].title
	}

	copied := 0
	addProseUpTo := func(end int) {
		if end > copied {
			b.Parts = append(b.Parts, record.BriefPart{Text: src[copied:end]})
		}
	}
	isSet := map[record.Field]bool{}
	for _, s := range found {
		start, end := lines[s.from].start, lines[s.to-1].end
		addProseUpTo(start)
		s.Text, copied = src[start:end], end
		b.Parts = append(b.Parts, s.BriefPart)
		if err := applyField(b, s, isSet[s.Field]); err != nil {
			return nil, atLine(s.from, fmt.Errorf("%s: %w", s.Field, err))
		}
		if s.Value != "" {
			isSet[s.Field] = true
		}
	}
	addProseUpTo(len(src))

	b.DependsOn, b.StacksOn, b.ConflictsWith = unique(b.DependsOn), unique(b.StacksOn), unique(b.ConflictsWith)
	b.CommitOnly, b.TestFiles, b.Tools = unique(b.CommitOnly), unique(b.TestFiles), unique(b.Tools)
	return b, nil
}

// briefTitle is titleLine for a brief, where that heading may be a field instead.
func briefTitle(lines []line, found []span) int {
	i := titleLine(lines)
	if slices.ContainsFunc(found, func(s span) bool { return s.headed && s.from == i }) {
		return -1
	}
	return i
}

// applyField fills in what the product acts on. Lists add up over repeated fields,
// so that none is silently dropped; of other fields the first that is set counts.
func applyField(b *record.Brief, s span, repeated bool) (err error) {
	// These get a placeholder too, since "Depends on: TBD" must not read as none.
	switch s.Field {
	case record.FieldDependsOn:
		b.DependsOn, err = appendIDs(b.DependsOn, s.written)
	case record.FieldStacksOn:
		b.StacksOn, err = appendIDs(b.StacksOn, s.written)
	case record.FieldConflictsWith:
		b.ConflictsWith, err = appendIDs(b.ConflictsWith, s.written)
	}
	if s.Value == "" {
		return err
	}
	switch s.Field {
	case record.FieldTarget:
		if !repeated {
			b.Repo, b.Branch, err = target(s.Value)
		}
	case record.FieldDisposition:
		if !repeated {
			b.NoChange = noChangeClass(s.Value)
		}
	case record.FieldAcceptance:
		if repeated {
			return errors.New("it is given twice; join the commands with &&")
		}
		b.Acceptance, err = command(s.Value)
	case record.FieldCommitOnly:
		b.CommitOnly, err = appendPaths(b.CommitOnly, s.Value)
	case record.FieldTestFile:
		b.TestFiles = append(b.TestFiles, testFiles(s.Value)...)
	case record.FieldExternal:
		b.Tools = append(b.Tools, tools(s.Value)...)
	}
	return err
}

// target reads "owner/repo @ branch" or "branch". What follows is a remark.
func target(value string) (repo, branch string, err error) {
	value = withoutAsides(withoutComments(value))
	fields := strings.Fields(strings.NewReplacer("`", "", "**", "").Replace(value))
	switch {
	case len(fields) > 1 && strings.HasPrefix(fields[1], "@"):
		repo, branch = fields[0], strings.Join(fields[1:], " ")[1:]
	case len(fields) > 0 && strings.Contains(fields[0], "@"):
		repo, branch, _ = strings.Cut(strings.Join(fields, " "), "@")
	case len(fields) > 0:
		branch = fields[0]
	}
	branch, _, _ = strings.Cut(strings.TrimSpace(branch), " ")
	branch = strings.TrimRight(branch, ",.;:")
	if branch == "" {
		return "", "", errors.New("it names no branch; write owner/repo @ branch, or only the branch")
	}
	return strings.TrimRight(repo, ",.;:"), branch, nil
}

// noChangeClass returns the class that a disposition opens with, if that class
// needs no change. A class word that only starts a phrase, as in "external API
// changed" or "duplicate rows are written", is not one.
func noChangeClass(value string) string {
	head, _ := cutRemark(strings.ReplaceAll(withoutAsides(withoutComments(value)), "\n", " — "))
	if i := strings.IndexAny(head, ",;.#"); i >= 0 {
		head = head[:i]
	}
	head, _, _ = strings.Cut(words(head)+" ", " of ")
	switch class := strings.ReplaceAll(strings.TrimSpace(head), " ", "-"); class {
	case "won-t-fix", "wont-fix":
		return "wontfix"
	case "likely-close",
		"wontfix",
		"by-design",
		"duplicate",
		"not-reproducible",
		"manual-verification",
		"upstream",
		"external":
		return class
	}
	return ""
}
