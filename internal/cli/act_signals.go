package cli

import (
	"fmt"

	"github.com/git-pdca/gh-pdca/internal/act"
	"github.com/git-pdca/gh-pdca/internal/phrase"
)

// withRateAndCause reads like "Gate lint fails (25% of 8 runs); 2 of 2: unused import".
func withRateAndCause(s act.Signal) string {
	text := s.Text
	if s.Runs > 0 {
		text += fmt.Sprintf(" (%s of %s)", percent(s.Rate), phrase.Count(s.Runs, "run"))
	}
	if s.Cause != nil {
		text += fmt.Sprintf("; %d of %d: %s", s.Cause.Sightings, s.Sightings, s.Cause.Text)
	}
	return text
}

func (p *printer) candidates(candidates []act.Candidate, all bool) {
	const newest = 5
	if len(candidates) == 0 {
		return
	}
	shown := candidates
	if !all {
		shown = shown[:min(len(shown), newest)]
	}
	p.line()
	p.line(bold("Candidates that people noted"))
	for _, c := range shown {
		p.line(plain("  "), bold(c.Loop.Short()), plain("  "+c.Text))
	}
	if more := len(candidates) - len(shown); more > 0 {
		p.line(dim(fmt.Sprintf("%d more; --all lists them.", more)))
	}
}
