package gates

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/proc"
	"github.com/git-pdca/gh-pdca/internal/record"
)

const (
	markerPrefix       = "PDCA-"
	markerUnverifiable = markerPrefix + "UNVERIFIABLE:"
	markerDeferred     = markerPrefix + "DEFERRED:"
	markerEvidence     = markerPrefix + "EVIDENCE:"

	// codeUnverifiable is the exit code that Automake's test drivers call a skip.
	codeUnverifiable = 77

	blank = " \t\r\n\v\f"
)

// verdict is what one run of a command comes to.
type verdict struct {
	result   record.Result
	evidence string
	tail     string
	code     int
}

// deferral says whether a run may put itself off.
type deferral int

const (
	deferralUndeclared deferral = iota
	deferralAllowed
	// deferralSpent is the run that an earlier one was put off to.
	deferralSpent
)

// speech is what a gate said, as clean lines. What it did not say is empty.
type speech struct {
	unverifiable, deferred, evidence string
}

// judge is the protocol's table. The first match wins.
func (s speech) judge(exit proc.Exit, d deferral) verdict {
	result, evidence := record.Unverifiable, cmp.Or(s.evidence, fmt.Sprintf("no output; exit status %d", exit.Code))
	switch {
	case exit.Signal != "":
		result, evidence = record.Fail, strings.TrimSuffix("killed by "+exit.Signal+": "+s.evidence, ": ")
	case exit.Code != 0 && exit.Code != codeUnverifiable:
		result = record.Fail
	case s.unverifiable != "":
		evidence = s.unverifiable
	case exit.Code == codeUnverifiable:
	case s.deferred == "":
		result = record.Pass
	case d == deferralAllowed:
		result, evidence = record.Deferred, s.deferred
	case d == deferralSpent:
		evidence = "deferred at publish, when it must run: " + s.deferred
	default:
		evidence = "deferred without at_publish = true: " + s.deferred
	}
	return verdict{result: result, evidence: clip(evidence)}
}

// scanner finds the declarations and the last line in output of any size. It
// keeps the first width bytes of each, and spends no time on the other lines.
type scanner struct {
	width int
	// open is the line that has begun and not ended, without its indentation.
	open []byte

	unverifiable, deferred, evidence, last []byte
}

func (s *scanner) Write(p []byte) (int, error) {
	head, rest, ended := bytes.Cut(p, []byte("\n"))
	if s.extend(head); !ended {
		return len(p), nil
	}
	s.endLine()
	end := bytes.LastIndexByte(rest, '\n') + 1
	for whole := rest[:end]; ; {
		at := bytes.Index(whole, []byte(markerPrefix))
		if at < 0 {
			break
		}
		var line []byte
		line, whole, _ = bytes.Cut(whole[bytes.LastIndexByte(whole[:at], '\n')+1:], []byte("\n"))
		s.extend(line)
		s.endLine()
	}
	whole := bytes.TrimRight(rest[:end], blank)
	s.extend(whole[bytes.LastIndexByte(whole, '\n')+1:])
	s.endLine()
	s.extend(rest[end:])
	return len(p), nil
}

func (s *scanner) extend(p []byte) {
	if len(s.open) == 0 {
		p = bytes.TrimLeft(p, blank)
	}
	s.open = append(s.open, p[:min(len(p), s.width-len(s.open))]...)
}

// endLine keeps the first reason of each kind and the last evidence.
func (s *scanner) endLine() {
	line := s.open
	s.open = s.open[:0]
	evidence, declared := bytes.CutPrefix(line, []byte(markerEvidence))
	switch {
	case len(line) == 0:
		return
	case declared:
		if len(bytes.Trim(evidence, blank)) > 0 {
			s.evidence = append(s.evidence[:0], line...)
		}
		return
	case s.unverifiable == nil && bytes.HasPrefix(line, []byte(markerUnverifiable)):
		s.unverifiable = bytes.Clone(line)
	case s.deferred == nil && bytes.HasPrefix(line, []byte(markerDeferred)):
		s.deferred = bytes.Clone(line)
	}
	s.last = append(s.last[:0], line...)
}

// speech cleans what was found. The tail stands in for a last line that held
// only terminal escapes.
func (s *scanner) speech(scrub *scrubber, tail string) speech {
	reason := func(line []byte, marker string) string {
		if line == nil {
			return ""
		}
		return cmp.Or(scrub.line(line, marker), "the gate gave no reason")
	}
	return speech{
		unverifiable: reason(s.unverifiable, markerUnverifiable),
		deferred:     reason(s.deferred, markerDeferred),
		evidence:     cmp.Or(scrub.line(s.evidence, markerEvidence), scrub.line(s.last, ""), lastLine(tail)),
	}
}
