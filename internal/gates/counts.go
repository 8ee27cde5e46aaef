package gates

import (
	"regexp"
	"slices"
	"strings"
)

// closingCounts sums up a log that ends with several lines of counts, of which the last says little by itself.
// Those are the logs of AVA, Mocha, Jest, Vitest and node --test. It returns "" for any other.
func closingCounts(log string) string {
	count := regexp.MustCompile(`^(?:[#ℹ] )?(` +
		`\d+ (tests? (passed|failed|skipped|todo|remained pending.*)|hooks? failed|known failures?)|` +
		`\d+ (uncaught exceptions?|unhandled rejections?|passing \(\w+\)|pending|failing)|` +
		`(Tests:?|Errors) \d.*|(Test Suites:|Test Files|Snapshots:?) \d+ failed.*|` +
		`(tests|pass|fail|cancelled|skipped|todo) [1-9]\d*)$`)
	// These stand among the counts or after them: times, counts of files, counts of none, and Yarn's last word.
	aside := regexp.MustCompile(`^($|(Test Suites:|Test Files|Snapshots:?|Time:|Start at|Duration|Done in) \d|` +
		`Tests no tests$|Type Errors no errors$|Ran all test suites|[#ℹ] (suites \d+|duration_ms [\d.]+|\w+ 0)$)`)
	var counts []string
	for _, line := range slices.Backward(strings.Split(log, "\n")) {
		line = lines{line}.joined()
		if groups := count.FindStringSubmatch(line); groups != nil {
			counts = slices.Insert(counts, 0, groups[1])
		} else if !aside.MatchString(line) {
			break
		}
	}
	return strings.Join(counts, ", ")
}
