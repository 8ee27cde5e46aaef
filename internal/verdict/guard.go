package verdict

import (
	"fmt"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// guardFindings raises a finding for each way in which the change touches its
// own judge. No config can turn these off.
func (f *facts) guardFindings() []record.Finding {
	var findings []record.Finding
	f.eachJudge(func(what string, touched record.Change) { findings = append(findings, f.asCleared(what, touched)) })
	return findings
}

// JudgeFiles says of each changed file that is part of the change's own judge which part it is, such as "a workflow".
func JudgeFiles(s *Snapshot) map[string]string {
	parts := map[string]string{}
	s.eachJudge(func(what string, touched record.Change) {
		for _, file := range touched {
			parts[file.Path] = what
		}
	})
	return parts
}

// eachJudge visits each part of its own judge that the change touches, with the files by which it does.
func (s *Snapshot) eachJudge(visit func(what string, touched record.Change)) {
	raise := func(what string, change record.Change, touches func(record.FileChange) bool) {
		var touched record.Change
		for _, file := range change {
			if touches(file) {
				touched = append(touched, file)
			}
		}
		if len(touched) > 0 {
			visit(what, touched)
		}
	}
	root := s.Config.Project.Root + "/"
	raise("the records of another loop", s.Change, func(file record.FileChange) bool {
		own := s.ID != "" && under(file.Path, s.Dir())
		return !own && strings.HasPrefix(file.Path, root) && isLoopRecord(strings.TrimPrefix(file.Path, root))
	})
	if s.Subject == OpenLoop {
		// The digests leave these out, so nothing else would show the edit.
		item := s.ID.Item().Dir(s.Config.Project.Root) + "/"
		raise("its work item's records", s.Diff, func(file record.FileChange) bool {
			name, ok := strings.CutPrefix(file.Path, item)
			return ok && record.IsRecordFile(name)
		})
	}
	if !s.Enforced {
		return // The change brings the first judge.
	}
	raise("the policy", s.Change, func(file record.FileChange) bool {
		return under(file.Path, record.FileConfig, record.DirPolicy, record.DirExtensions)
	})
	raise("a workflow", s.Change,
		func(file record.FileChange) bool { return under(file.Path, ".github/workflows", ".github/actions") })
	// Gates often share a command, so one whose touched scripts have all been named raises nothing more.
	told := map[string]bool{}
	for _, g := range s.Config.Gates.Checks {
		named := g.NamedFiles()
		isScript := func(file record.FileChange) bool {
			return g.Scripts.Match(file.Path) ||
				slices.Contains(named, file.Path) && !slices.Contains(s.SameScripts, file.Path)
		}
		before := len(told)
		for _, file := range s.Change {
			if isScript(file) {
				told[file.Path] = true
			}
		}
		if len(told) > before {
			raise("a script of gate "+string(g.ID), s.Change, isScript)
		}
	}
}

func guardFinding(what string, touched record.Change) record.Finding {
	text := fmt.Sprintf("The change touches %s: %s", what, phrase.List(touched.Paths()))
	return record.NewFinding("policy:judge", what+string(touched.Digest()), record.Human, text, touched[0].Path)
}

// asCleared returns the finding about some touched files. Its id names their content, which a clean
// replay can alter, so it keeps the id under which it was cleared before one.
// A decision's list of files is unsigned, but only the true list gives the id that was signed.
func (f *facts) asCleared(what string, touched record.Change) record.Finding {
	paths := touched.Paths()
	for _, d := range f.decisions {
		if !d.Is(record.KindClearance) || !slices.Contains(f.Replayed, d.Change) {
			continue
		}
		then := slices.DeleteFunc(slices.Clone(d.Files), func(file record.FileChange) bool {
			return !slices.Contains(paths, file.Path)
		})
		if len(then) != len(touched) {
			continue
		}
		earlier := guardFinding(what, then)
		if f.clearance(earlier) != nil {
			return earlier
		}
	}
	return guardFinding(what, touched)
}

// isLoopRecord reports whether a path below the root lies in a bundle, or is a work item's record.
func isLoopRecord(file string) bool {
	_, rest, _ := strings.Cut(file, "/")
	return strings.HasPrefix(rest, record.LoopsDir+"/") || record.IsRecordFile(rest)
}

// under reports whether file is one of paths or lies below one. Letter case is
// ignored, as it is by the file systems that gates often run on.
func under(file string, paths ...string) bool {
	return slices.ContainsFunc(paths, func(p string) bool {
		return len(file) >= len(p) && strings.EqualFold(file[:len(p)], p) &&
			(len(file) == len(p) || file[len(p)] == '/')
	})
}
