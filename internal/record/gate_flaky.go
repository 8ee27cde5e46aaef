package record

import "slices"

// maxFailedTests is how many tests a row names.
const maxFailedTests = 50

// NoteFailedTests adds to the tests that have failed on the row's content.
func (r *GateResult) NoteFailedTests(names []string) {
	all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(r.FailedTests, names))))
	r.FailedTests = all[:min(len(all), maxFailedTests)]
}

// FailedWithLess reports whether the row failed without a copied file that another run has, given what that one lacks.
func (r *GateResult) FailedWithLess(lacked []string) bool {
	supplied := func(entry string) bool { return !slices.Contains(lacked, entry) }
	return r.Result == Fail && slices.ContainsFunc(r.Lacked, supplied)
}
