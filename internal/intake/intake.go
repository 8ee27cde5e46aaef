// Package intake reads the Markdown that people write into records. It is the
// only place where prose is parsed, and it does no I/O.
//
// goldmark says what each line is: a heading, a list item, code and so on
// (lines.go). Labels such as "**Scope:**" are then read from the lines as they
// were typed, because a brief must be given back byte for byte.
package intake

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/git-pdca/gh-pdca/internal/fault"
)

// bom is the byte order mark that some editors put at the start of a file.
const bom = "\uFEFF"

// decode checks that data is text that we can read.
func decode(data []byte, limit int) (string, error) {
	if len(data) > limit {
		return "", fault.Heldf(
			"it is larger than %d KiB; move the detail to a file of its own and link to it",
			limit>>10,
		)
	}
	// UTF-16 with no byte order mark can be valid UTF-8, in which every other byte is a NUL.
	nuls := bytes.Count(data, []byte{0})
	if !utf8.Valid(data) || nuls > 1 && nuls >= len(data)/3 {
		return "", fault.Heldf("it is not UTF-8 text; save it as UTF-8")
	}
	if before, _, found := bytes.Cut(data, []byte{0}); found {
		i := strings.Count(withLF(string(before)), "\n")
		return "", atLine(i, errors.New("it has a NUL character, which an editor may show as ^@; delete it"))
	}
	return string(data), nil
}

// withLF turns CRLF and CR line ends into LF.
func withLF(s string) string {
	return strings.ReplaceAll(strings.ReplaceAll(s, "\r\n", "\n"), "\r", "\n")
}

// atLine reports what the author must mend on the line with index i.
func atLine(i int, err error) error {
	return &fault.Error{Kind: fault.Held, Err: fmt.Errorf("line %d: %w", i+1, err)}
}

// unique drops repeated items in place, and keeps the first of each.
func unique[T comparable](items []T) []T {
	seen := make(map[T]bool, len(items))
	return slices.DeleteFunc(items, func(item T) bool {
		repeated := seen[item]
		seen[item] = true
		return repeated
	})
}
