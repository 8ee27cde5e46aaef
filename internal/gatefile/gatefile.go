// Package gatefile parses the files that gates hand in: JUnit XML, SARIF, and coverage as LCOV,
// Cobertura or Go's profile. Each reader streams, and keeps only what it returns. A file that is
// cut short, of another format or too large is an error, and never an empty answer.
// Paths and texts come back as the tool wrote them.
package gatefile

import (
	"bufio"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding/charmap"
)

const (
	// MaxSize is the most that is read of one file.
	MaxSize = 256 << 20
	// maxItems bounds the tests or results of one file, since each takes memory.
	maxItems = 2_000_000
	// maxText is how many bytes of a message are kept.
	maxText = 2000
	// maxDepth bounds nesting.
	maxDepth = 200
)

var (
	// ErrTooLarge is the error for more than MaxSize bytes.
	ErrTooLarge = fmt.Errorf("it is larger than %d MiB", MaxSize>>20)

	errTooMany = fmt.Errorf("it lists more than %d items", maxItems)
	errTooDeep = errors.New("it is nested too deeply")
	errEmpty   = errors.New("it is empty")
)

// bounded fails past its size, where io.LimitReader would end as if the file were whole.
type bounded struct {
	r    io.Reader
	left int
}

func (b *bounded) Read(p []byte) (int, error) {
	n, err := b.r.Read(p)
	b.left -= n
	if b.left < 0 {
		return 0, ErrTooLarge
	}
	return n, err
}

// open bounds a file, and passes over its byte order mark.
func open(r io.Reader) *bufio.Reader {
	const mark = "\uFEFF"
	in := bufio.NewReaderSize(&bounded{r: r, left: MaxSize}, 64<<10)
	start, _ := in.Peek(len(mark)) // The next read meets any error again.
	if bytes.Equal(start, []byte(mark)) {
		_, _ = in.Discard(len(mark))
	}
	return in
}

// clip returns the start of a message, in memory of its own. A cut may have split a
// secret, which could then not be masked, so the word at the cut goes.
func clip(text string) string {
	text = strings.TrimSpace(text)
	if len(text) > maxText {
		text = text[:max(0, strings.LastIndexAny(text[:maxText], " \t\n"))]
	}
	return strings.Clone(text)
}

// withoutControls turns the control characters that XML forbids into spaces.
// Runners copy them in from the output of tests.
type withoutControls struct{ r io.Reader }

func (w withoutControls) Read(p []byte) (int, error) {
	n, err := w.r.Read(p)
	for i, c := range p[:n] {
		if c < ' ' && c != '\n' && c != '\t' {
			p[i] = ' '
		}
	}
	return n, err
}

// walkXML calls visit with each token, and the names of the elements that are open around it.
// The root must have one of the given names.
func walkXML(r io.Reader, roots []string, visit func(token xml.Token, parents []string) error) error {
	d := xml.NewDecoder(withoutControls{r})
	d.CharsetReader = func(_ string, in io.Reader) (io.Reader, error) {
		// Besides UTF-8, tools declare only ASCII and its Western supersets.
		return charmap.Windows1252.NewDecoder().Reader(in), nil
	}
	var parents []string
	sawRoot := false
	for {
		token, err := d.Token()
		switch {
		case errors.Is(err, io.EOF) && sawRoot:
			return nil
		case errors.Is(err, io.EOF):
			return errors.New("it holds no XML")
		case err != nil:
			return err
		}
		start, starts := token.(xml.StartElement)
		if starts && len(parents) == 0 && !slices.Contains(roots, start.Name.Local) {
			return fmt.Errorf("its root is <%s>, not <%s>", start.Name.Local, roots[0])
		}
		if _, ends := token.(xml.EndElement); ends {
			parents = parents[:len(parents)-1]
		}
		if err := visit(token, parents); err != nil {
			return err
		}
		if starts {
			parents, sawRoot = append(parents, start.Name.Local), true
		}
		if len(parents) > maxDepth {
			return errTooDeep
		}
	}
}

func attribute(e xml.StartElement, name string) string {
	for _, a := range e.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}
