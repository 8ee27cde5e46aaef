// Package property runs property tests from a fixed seed, so that a failure
// repeats. RAPID_SEED or -rapid.seed picks another.
package property

import (
	"flag"
	"testing"

	"pgregory.net/rapid"
)

func init() {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		_ = seed.Set("1") // It is a number.
	}
}

// Check fails the test if the property does not hold for some input.
func Check(t *testing.T, holds func(*rapid.T)) {
	t.Helper()
	rapid.Check(t, holds)
}
