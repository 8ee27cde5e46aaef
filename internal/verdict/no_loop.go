package verdict

import (
	"fmt"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// PullRequest is what a pull request tells of a change that has no loop.
type PullRequest struct {
	Author string
	// AsPushed says that the head being judged is the one that the author pushed.
	AsPushed bool
	// NoBrief says why its description cannot serve as a brief, if it tried to.
	NoBrief string
}

// withoutLoop passes a change with no loop only if it is empty or exempt.
func withoutLoop(s *Snapshot) position {
	if len(s.Change) == 0 {
		return position{answer: answer{Status: Pass, Reason: "there is no change to merge into " + s.Target}}
	}
	if reason := exemption(s); reason != "" {
		return position{answer: answer{Status: Pass, Reason: reason}}
	}
	p := position{answer: answer{
		Status: Held, Reason: "this change has no loop of its own: " + phrase.List(needingLoop(s)),
		Actor: Human, Command: s.Command("next"),
		Assignment: "Begin a loop on the change's branch. The next command drafts its brief from the commits.",
	}}
	if s.Pull != nil {
		p.Command = s.Command("start NAME")
		p.Assignment = fmt.Sprintf("Give %s in the pull request's description, or begin a loop on its branch.",
			phrase.List(DescribedFields()))
		if s.Pull.NoBrief != "" {
			p.Notes = []string{s.Pull.NoBrief}
		} else {
			// The status shows only the reason, and to people who may never have heard of a loop.
			p.Reason = "the description must give " + phrase.List(DescribedFields()) + ", as " + p.Reason
		}
	}
	return p
}

// DescribedFields are those that a description must give to serve as a brief. We fill in the rest.
func DescribedFields() []record.Field {
	return []record.Field{record.FieldDefect, record.FieldSuccess, record.FieldScope}
}

// exemption says why a change needs no loop, or returns "". None covers a
// change that touches what judges it.
func exemption(s *Snapshot) string {
	if len((&facts{Snapshot: s}).guardFindings()) > 0 {
		return ""
	}
	if len(slices.DeleteFunc(s.Change.Paths(), s.Config.Exempt.Paths.Match)) == 0 {
		return "the change is exempt by its paths"
	}
	if s.Pull == nil || !s.Pull.AsPushed {
		return ""
	}
	for _, login := range s.Config.Exempt.Authors {
		if strings.EqualFold(strings.TrimPrefix(login, "@"), s.Pull.Author) {
			return "the change is exempt by its author"
		}
	}
	return ""
}

// needingLoop names the files that best explain why a change needs a loop.
func needingLoop(s *Snapshot) []string {
	files := slices.DeleteFunc(s.Change.Paths(), s.Config.Exempt.Paths.Match)
	if len(files) == 0 {
		files = s.Change.Paths()
	}
	// A work item's own files would need no loop, and must not crowd out the one that does.
	others := slices.DeleteFunc(slices.Clone(files), func(file string) bool {
		below, ok := strings.CutPrefix(file, s.Config.Project.Root+"/")
		_, name, _ := strings.Cut(below, "/")
		return ok && (record.IsItemFile(name) || record.IsRecordFile(name)) || !record.FolderAround(file).IsOwn()
	})
	if len(others) > 0 {
		return others
	}
	return files
}
