package load

import (
	"errors"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// ownGraphs lists the graph files in the policy's tree. They are never read.
func ownGraphs(p *Project) ([]string, error) {
	var files []string
	var errs []error
	for _, dir := range []string{record.DirPolicy, record.DirPolicy + "/graphs", ".the-loop"} {
		errs = append(errs, p.Repo.Walk(p.PolicyTree, dir, func(name string, _ gitstate.Entry) bool {
			stem := strings.TrimSuffix(strings.TrimSuffix(name, ".yaml"), ".yml")
			if stem != name &&
				(stem == "graph" || strings.HasPrefix(stem, "pdlc") || strings.HasSuffix(dir, "/graphs")) {
				files = append(files, dir+"/"+name)
			}
			return false
		}))
	}
	return files, errors.Join(errs...)
}

// WarnOfOwnGraphs says that a repository's own graph files are ignored, if it has any.
func (p *Project) WarnOfOwnGraphs() error {
	files, err := ownGraphs(p)
	if len(files) > 0 {
		p.Tell(Event{Text: "warning: " + phrase.List(files) + " is ignored; both graphs ship in the binary"})
	}
	return err
}
