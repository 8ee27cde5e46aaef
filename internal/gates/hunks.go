package gates

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/hunk"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// notCode matches the files that no test is expected to notice.
func notCode() config.Globs {
	return config.Globs{
		"**/*.{md,rst,adoc}", "**/{LICENSE,NOTICE,.gitignore}", ".github/**", ".pdca/**", record.FileConfig,
		"**/{go.sum,*.lock,package-lock.json,pnpm-lock.yaml}",
	}
}

// untestedHunks undoes the change's hunks, and raises a finding for each that no test notices.
func (s *session) untestedHunks(ctx context.Context, job Job, log io.Writer) (outcome, error) {
	hunks, err := hunk.Split(codeOf(s.Change, job.Gate), s.Lab.Blob)
	if err != nil {
		return outcome{}, fmt.Errorf("cut the change into hunks: %w", err)
	}
	if len(hunks) == 0 {
		return outcome{}.as(record.Pass, noHunkToUndo), nil
	}
	t := newTrials(s, job, hunks, log)
	control, err := t.control(ctx)
	if err != nil {
		return outcome{}, err
	}
	if control.result != record.Pass {
		return control.as(control.result, "with nothing undone: "+control.evidence), nil
	}
	verdicts, err := t.search(ctx)
	if err != nil {
		return outcome{}, err
	}
	for i, h := range hunks {
		t.note("%s: %s", h.Location().Where(), verdicts[i])
	}
	t.note("%s for %s", phrase.Count(int(t.runs.Load()), "test run"), phrase.Count(len(hunks), "hunk"))
	return judgeHunks(hunks, verdicts), nil
}

// codeOf returns the files of a change whose hunks a gate undoes.
func codeOf(change record.Change, gate config.Gate) record.Change {
	leftOut := notCode()
	return slices.DeleteFunc(slices.Clone(change), func(f record.FileChange) bool {
		return !watches(gate, f.Path) || isTest(gate, f.Path) || leftOut.Match(f.Path)
	})
}

// judgeHunks passes a search that reached every hunk. What to do about an unnoticed one is for a person to say.
func judgeHunks(hunks []hunk.Hunk, verdicts []hunk.Verdict) outcome {
	var o outcome
	places := map[hunk.Verdict][]string{}
	for i, h := range hunks {
		at := h.Location()
		places[verdicts[i]] = append(places[verdicts[i]], printable(at.Where()))
		if verdicts[i] == hunk.Unnoticed {
			text := fmt.Sprintf("No test notices when %s is undone: it is untested, or was not asked for.", describe(h))
			o.findings = append(o.findings, record.NewGateFinding(record.Human, printable(text), at, h.Identity()...))
		}
	}
	var counts []string
	for _, v := range []hunk.Verdict{hunk.Noticed, hunk.Unnoticed, hunk.NeededToBuild, hunk.Unreached} {
		if n := len(places[v]); n > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", n, v))
		}
	}
	evidence := phrase.Count(len(hunks), "hunk") + ": " + strings.Join(counts, ", ")
	if unreached := places[hunk.Unreached]; len(unreached) > 0 {
		return o.as(record.Unverifiable, evidence+": "+phrase.List(unreached))
	}
	if needed := places[hunk.NeededToBuild]; len(needed) > 0 {
		evidence += ": " + phrase.List(needed)
	}
	return o.as(record.Pass, evidence)
}

func describe(h hunk.Hunk) string {
	where := h.Location().Where()
	switch {
	case h.File.Old == "":
		return "the addition of " + h.File.Path
	case h.File.New == "":
		return "the removal of " + h.File.Path
	case h.IsWholeFile():
		return "the change to " + h.File.Path
	case h.Lines.New == "":
		return "the removal of lines at " + where
	}
	return "the hunk at " + where
}
