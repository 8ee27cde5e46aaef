// Package suggest finds what a mistyped word was meant to be.
package suggest

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// maxWord bounds the quadratic distance; nothing longer is a typo.
const maxWord = 200

// Nearest returns the candidate closest to word, ignoring letter case, or ""
// when none is close.
func Nearest[S ~string](word S, candidates []S) S {
	if len(word) > maxWord {
		return ""
	}
	var best S
	limit := max(len(word)/2+1, min(len(word), 3))
	for _, c := range candidates {
		if d := levenshtein.ComputeDistance(strings.ToLower(string(word)), strings.ToLower(string(c))); d < limit {
			best, limit = c, d
		}
	}
	return best
}

// Hint is the tail of an error about an unknown word: the nearest candidate,
// else a short list of them all, else nothing.
func Hint[S ~string](word S, candidates []S) string {
	if near := Nearest(word, candidates); near != "" {
		return fmt.Sprintf("; did you mean %q?", near)
	}
	if len(candidates) == 0 || len(candidates) > 20 {
		return ""
	}
	names := make([]string, len(candidates))
	for i, c := range candidates {
		names[i] = string(c)
	}
	return "; use one of: " + strings.Join(names, ", ")
}
