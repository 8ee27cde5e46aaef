package schedule

import (
	"cmp"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// Compare orders ids as people count: t2 comes before t10.
func Compare(a, b record.LoopID) int {
	x, y := string(a), string(b)
	for x != "" && y != "" {
		// Two numbers are compared whole, and the longer is the greater. All else goes byte by byte.
		m, n := leadingDigits(x), leadingDigits(y)
		if m == 0 || n == 0 {
			m, n = 1, 1
		}
		if c := cmp.Or(m-n, strings.Compare(x[:m], y[:n])); c != 0 {
			return c
		}
		x, y = x[m:], y[n:]
	}
	return len(x) - len(y)
}

func leadingDigits(s string) (n int) {
	for n < len(s) && '0' <= s[n] && s[n] <= '9' {
		n++
	}
	return n
}
