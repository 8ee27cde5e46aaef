package policy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// The score of a brief: what each sign of size adds, and where the bands begin.
const (
	signWeight     = 3
	plannedCredit  = 2
	watchScore     = 4
	oversizedScore = 7
)

// bookkeeping lists the fields that say where work belongs, not how much there is.
var bookkeeping = []record.Field{
	record.FieldSlug, record.FieldTarget, record.FieldDependsOn, record.FieldStacksOn, record.FieldConflictsWith,
	record.FieldTicket, record.FieldWorkItem, record.FieldTasks,
}

// Size is how big a brief is.
type Size struct {
	Band    record.Band `json:"band"`
	Score   int         `json:"score"`
	Reasons []string    `json:"reasons"`
}

// Measure sizes a bundle's brief. A current judgment by the sizer can raise the band, and never lower it.
func Measure(b *record.Bundle, c config.Sizing) Size {
	size := Size{Band: record.BandOK, Reasons: []string{}}
	sign := func(seen bool, reason string) {
		if seen {
			size.Score += signWeight
			size.Reasons = append(size.Reasons, reason)
		}
	}
	length := lengthOf(b.Brief)
	hard := config.Condition{record.FieldDifficulty: "high"}.Holds(b.Brief)
	long := length >= c.BriefKiB<<10
	sign(hard, "its difficulty is high")
	sign(long, fmt.Sprintf("it is %d KiB long", length>>10))
	// A child's conflicts and tools were handed down by the split, so another split cannot shed them.
	if b.Lineage.SplitFrom() == "" {
		sign(len(b.Brief.ConflictsWith) > 0, "it conflicts with other work")
		sign(len(b.Brief.Tools) > 0, "it needs external tools")
	}
	if size.Score > 0 && b.Brief.Get(record.FieldArtifact) != "" {
		size.Score -= plannedCredit
	}
	switch {
	case size.Score >= oversizedScore, hard && long:
		size.Band = record.BandOversized
	case size.Score >= watchScore, hard, long:
		size.Band = record.BandWatch
	}
	if Sized(b) {
		if b.Sizing.Band.Above(size.Band) {
			size.Band = b.Sizing.Band
		}
		reasons := strings.Join(b.Sizing.Reasons, " ")
		size.Reasons = append(
			size.Reasons,
			strings.TrimSuffix(fmt.Sprintf("the sizer says %s: %s", b.Sizing.Band, reasons), ": "),
		)
	}
	return size
}

// lengthOf counts the bytes of a brief that describe its work.
func lengthOf(b *record.Brief) int {
	length := 0
	for _, part := range b.Parts {
		if !part.CarriedForward && !slices.Contains(bookkeeping, part.Field) {
			length += len(part.Text)
		}
	}
	return length
}

// Sized reports whether the sizer has judged the brief as it is now.
func Sized(b *record.Bundle) bool { return b.Sizing != nil && b.Sizing.Brief == b.Brief.Blob }

// Sizing asks whether a brief is too big for one loop.
type Sizing struct{}

// Judge implements Policy.
func (Sizing) Judge(l *Loop) Verdict {
	c := l.Config.Policy.Sizing
	if c.Mode == config.Off {
		return Proceed
	}
	if l.runner(record.Sizer).Unattended() && !Sized(l.Bundle) {
		return Verdict{
			Hold: &Hold{
				Reason:     "the brief has not been sized",
				Assignment: "Have the sizer judge the brief.",
				Role:       record.Sizer,
			},
		}
	}
	size := Measure(l.Bundle, c)
	if size.Band != record.BandOversized {
		return Proceed
	}
	why := "too big for one loop: " + strings.Join(size.Reasons, "; ")
	if c.Mode == config.Warn {
		return Verdict{Notes: []string{"the brief looks " + why}}
	}
	f := record.NewFinding("policy:sizing", "", record.Human, "The brief is "+why, record.FileBriefText)
	f.AboutPlan = true
	return l.raise(
		f,
		Hold{Reason: "the brief is too big for one loop", Assignment: "Split it, or narrow it.", Command: "split"},
	)
}
