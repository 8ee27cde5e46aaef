// Package property runs property tests from a fixed seed, so that a failure
// repeats. RAPID_SEED or -rapid.seed picks another.
package property

import (
	"flag"
	"sync"
	"testing"

	"pgregory.net/rapid"
)

// fixSeed runs once, because tests run side by side.
var fixSeed = sync.OnceFunc(func() {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		_ = seed.Set("1") // It is a number.
	}
})

// Check fails the test if the property does not hold for some input.
func Check(t *testing.T, holds func(*rapid.T)) {
	t.Helper()
	fixSeed()
	rapid.Check(t, holds)
}
