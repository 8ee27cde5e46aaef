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

// outcome is what one run of a command comes to.
type outcome struct {
	result   record.Result
	evidence string
	tail     string
	exitCode int
	// findings may be any number, with texts that are fit to commit.
	findings []record.GateFinding
	// uncovered are the changed lines that a coverage file says no test ran.
	uncovered []record.LineRange
	// failedTests are those that a junit file says failed, if only at first.
	failedTests []string
}

// as returns o with another result and evidence.
func (o outcome) as(result record.Result, evidence string) outcome {
	o.result, o.evidence = result, asEvidence(evidence)
	return o
}

// deferral says whether a run may put itself off.
type deferral int

const (
	// deferralUndeclared is a gate without at_publish.
	deferralUndeclared deferral = iota
	deferralAllowed
	// deferralSpent is the run that an earlier one was put off to.
	deferralSpent
)

// declarations are what a gate said of its own run, as clean lines. What it did not say is empty.
type declarations struct {
	unverifiable, deferred, evidence string
}

// outcome applies the protocol's table. The first match wins.
func (d declarations) outcome(exit proc.Exit, mayDefer deferral) outcome {
	var o outcome
	evidence := cmp.Or(d.evidence, NoOutput(exit.Code))
	switch {
	case exit.Signal != "":
		return o.as(record.Fail, strings.TrimSuffix("killed by "+exit.Signal+": "+d.evidence, ": "))
	case exit.Code != 0 && exit.Code != codeUnverifiable:
		return o.as(record.Fail, evidence)
	case d.unverifiable != "":
		return o.as(record.Unverifiable, d.unverifiable)
	case exit.Code == codeUnverifiable:
		return o.as(record.Unverifiable, evidence)
	case d.deferred == "":
		return o.as(record.Pass, evidence)
	case mayDefer == deferralAllowed:
		return o.as(record.Deferred, d.deferred)
	case mayDefer == deferralSpent:
		return o.as(record.Unverifiable, "deferred at publish, when it must run: "+d.deferred)
	default:
		return o.as(record.Unverifiable, "deferred without at_publish = true: "+d.deferred)
	}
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
	// p is the rest of the open line, then whole lines, then the start of a new line.
	first, rest, ended := bytes.Cut(p, []byte("\n"))
	s.extend(first)
	if !ended {
		return len(p), nil
	}
	s.endLine()
	end := bytes.LastIndexByte(rest, '\n') + 1
	s.scanWholeLines(rest[:end])
	s.extend(rest[end:])
	return len(p), nil
}

// scanWholeLines reads only the lines that hold a marker, and the last that is not blank.
func (s *scanner) scanWholeLines(lines []byte) {
	for rest := lines; ; {
		marker := bytes.Index(rest, []byte(markerPrefix))
		if marker < 0 {
			break
		}
		start := bytes.LastIndexByte(rest[:marker], '\n') + 1
		line, after, _ := bytes.Cut(rest[start:], []byte("\n"))
		s.extend(line)
		s.endLine()
		rest = after
	}
	lines = bytes.TrimRight(lines, blank)
	s.extend(lines[bytes.LastIndexByte(lines, '\n')+1:])
	s.endLine()
}

// extend adds to the open line.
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

// declarations cleans what was found. The tail stands in for a last line that held
// only terminal escapes.
func (s *scanner) declarations(scrub *scrubber, tail string) declarations {
	reason := func(line []byte, marker string) string {
		if line == nil {
			return ""
		}
		return cmp.Or(scrub.line(line, marker), "the gate gave no reason")
	}
	last := withoutRule(cmp.Or(scrub.line(s.last, ""), lastLine(tail)))
	return declarations{
		unverifiable: reason(s.unverifiable, markerUnverifiable),
		deferred:     reason(s.deferred, markerDeferred),
		evidence:     cmp.Or(scrub.line(s.evidence, markerEvidence), last),
	}
}

// NoOutput is the evidence of a gate that printed nothing.
func NoOutput(exitCode int) string { return fmt.Sprintf("no output; exit status %d", exitCode) }
