package orchestrate

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// commit is a commit's subject and the files that it changes, the plan's aside.
type commit struct {
	subject string
	files   []string
}

// commitsSince lists the commits of HEAD that may have finished a task. They are those after the commit that added
// the plan, or after the base if the plan is not committed:
//
//	A---B            base
//	     \
//	      P---C---D---R   HEAD (P commits the plan, R reverts D)
//
// Here that is C alone. D is left out because HEAD has its files as they were before it, and R because it is a revert.
func (f *planFile) commitsSince(ctx context.Context, p *load.Project) ([]commit, error) {
	since := p.Base.Tip.ID
	versions, err := p.Repo.Touching(ctx, p.Head.Tip.ID, f.path)
	if err != nil {
		return nil, err
	}
	if len(versions) > 0 {
		since = versions[0]
	}
	own, err := p.Repo.OwnCommits(ctx, since, p.Head.Tip.ID)
	if err != nil {
		return nil, err
	}
	var commits []commit
	for _, c := range own {
		var parent gitstate.Commit
		if len(c.Parents) > 0 {
			if parent, err = p.Repo.Commit(c.Parents[0]); err != nil {
				return nil, err
			}
		}
		diff, err := p.Repo.Diff(parent.Tree, c.Tree)
		if err != nil {
			return nil, err
		}
		diff = slices.DeleteFunc(diff, func(f record.FileChange) bool {
			return strings.HasPrefix(f.Path, record.DirPlans+"/")
		})
		// Work that was undone is not finished.
		undone := !slices.ContainsFunc(diff, func(changed record.FileChange) bool {
			now, lookErr := p.Repo.Lookup(p.Head.Tip.Tree, changed.Path)
			err = errors.Join(err, lookErr)
			return now.ID != changed.Old
		})
		if err != nil {
			return nil, err
		}
		if subject, _, _ := strings.Cut(c.Message, "\n"); !undone && !strings.HasPrefix(subject, "Revert ") {
			commits = append(commits, commit{subject: subject, files: diff.Paths()})
		}
	}
	return commits, nil
}

// unusedCommits finds the commits that may finish a task without a pass over all of them.
type unusedCommits struct {
	// byWord goes by the words of subjects, and byPath by files and the directories above them, "." too.
	byWord, byPath map[string][]*commit
	used           map[*commit]bool
}

func indexCommits(commits []commit) unusedCommits {
	u := unusedCommits{byWord: map[string][]*commit{}, byPath: map[string][]*commit{}, used: map[*commit]bool{}}
	for i := range commits {
		c := &commits[i]
		add := func(index map[string][]*commit, key string) {
			if list := index[key]; len(list) == 0 || list[len(list)-1] != c {
				index[key] = append(list, c)
			}
		}
		for word := range strings.FieldsFuncSeq(c.subject, separatesWords) {
			add(u.byWord, strings.ToLower(strings.TrimRight(word, ".")))
		}
		for _, file := range c.files {
			for ; file != "."; file = path.Dir(file) {
				add(u.byPath, file)
			}
			add(u.byPath, ".")
		}
	}
	return u
}

func separatesWords(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '.' }

// take uses up the first commit that changes all that a task may commit and
// nothing else, or, for a task that lists no files, names the task.
func (u unusedCommits) take(id string, only config.Globs) bool {
	candidates := u.byWord[strings.ToLower(id)]
	for i, pattern := range only {
		if below := u.byPath[literalStart(pattern)]; i == 0 || len(below) < len(candidates) {
			candidates = below
		}
	}
	for _, c := range candidates {
		if !u.used[c] && (len(only) == 0 || c.changesJust(only)) {
			u.used[c] = true
			return true
		}
	}
	return false
}

// literalStart returns the path that all of a pattern's matches are, or lie below.
func literalStart(pattern string) string {
	if i := strings.IndexAny(pattern, `*?[{\`); i >= 0 {
		return path.Dir(pattern[:i] + "x")
	}
	return path.Clean(pattern)
}

func (c *commit) changesJust(only config.Globs) bool {
	for _, pattern := range only {
		if !slices.ContainsFunc(c.files, config.Globs{pattern}.Match) {
			return false
		}
	}
	return !slices.ContainsFunc(c.files, func(file string) bool { return !only.Match(file) })
}
