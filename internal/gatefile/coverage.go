package gatefile

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
)

// Span is lines of code that ran, or did not. Spans may overlap and repeat.
type Span struct {
	File string
	// Roots are the directories that File may be relative to.
	Roots []string
	// First and Last count from 1.
	First, Last int
	Ran         bool
}

// ReadCoverage calls visit with each span of a file in LCOV, Cobertura or Go's format.
func ReadCoverage(r io.Reader, visit func(Span)) error {
	in := open(r)
	start, err := in.Peek(512)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	start = bytes.TrimSpace(start)
	switch {
	case len(start) == 0:
		return errEmpty
	case start[0] == '<':
		return readCobertura(in, visit)
	case bytes.HasPrefix(start, []byte("mode:")):
		return eachLine(in, func(line string) error { return readGoBlock(line, visit) })
	case bytes.HasPrefix(start, []byte("TN:")), bytes.HasPrefix(start, []byte("SF:")):
		return readLCOV(in, visit)
	}
	return errors.New("it is not LCOV, Cobertura or Go's profile")
}

// eachLine calls read with each line that is not blank.
func eachLine(r io.Reader, read func(string) error) error {
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, 1<<20)
	for n := 1; lines.Scan(); n++ {
		line := strings.TrimSpace(lines.Text())
		if line == "" {
			continue
		}
		if err := read(line); err != nil {
			// A read that failed leaves half a line, and is then the real cause.
			return cmp.Or(lines.Err(), fmt.Errorf("line %d: %w", n, err))
		}
	}
	return lines.Err()
}

func newSpan(file, first, last, count string) (Span, error) {
	from, errFirst := strconv.Atoi(first)
	to, errLast := strconv.Atoi(last)
	times, errCount := strconv.ParseFloat(count, 64) // Some tools write a large count as 1e+06.
	if errors.Join(errFirst, errLast, errCount) != nil {
		return Span{}, errors.New("a line's number or count is not a number")
	}
	if file == "" || from < 0 || to < from {
		return Span{}, errors.New("lines are in no file, or out of order")
	}
	return Span{File: file, First: from, Last: to, Ran: times > 0}, nil
}

// readGoBlock reads "file:line.column,line.column statements count".
func readGoBlock(line string, visit func(Span)) error {
	if strings.HasPrefix(line, "mode:") { // Joined profiles repeat it.
		return nil
	}
	colon := strings.LastIndexByte(line, ':')
	fields := strings.FieldsFunc(line[colon+1:], func(r rune) bool { return r == '.' || r == ',' || r == ' ' })
	if colon < 0 || len(fields) != 6 {
		return errors.New("it is not a block of Go's profile")
	}
	span, err := newSpan(line[:colon], fields[0], fields[2], fields[5])
	if err != nil {
		return err
	}
	if fields[4] != "0" {
		visit(span)
	}
	return nil
}

func readLCOV(r io.Reader, visit func(Span)) error {
	file := ""
	err := eachLine(r, func(line string) error {
		key, value, _ := strings.Cut(line, ":")
		switch key {
		case "SF":
			file = value
		case "end_of_record":
			file = ""
		case "DA": // The line, its count, and perhaps a checksum.
			number, rest, _ := strings.Cut(value, ",")
			count, _, _ := strings.Cut(rest, ",")
			span, err := newSpan(file, number, number, count)
			if err != nil {
				return err
			}
			visit(span)
		}
		return nil
	})
	if err != nil {
		return err
	}
	if file != "" {
		return errors.New("it is cut short: its last record has no end_of_record")
	}
	return nil
}

func readCobertura(r io.Reader, visit func(Span)) error {
	var roots []string
	file := ""
	return walkXML(r, []string{"coverage"}, func(token xml.Token, parents []string) error {
		switch t := token.(type) {
		case xml.CharData:
			if len(parents) > 0 && parents[len(parents)-1] == "source" {
				roots = append(roots, strings.TrimSpace(string(t)))
			}
		case xml.StartElement:
			switch t.Name.Local {
			case "class":
				file = attribute(t, "filename")
			case "line":
				number := attribute(t, "number")
				span, err := newSpan(file, number, number, attribute(t, "hits"))
				if err != nil {
					return err
				}
				span.Roots = roots
				visit(span)
			}
		}
		return nil
	})
}
