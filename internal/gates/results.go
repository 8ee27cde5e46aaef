package gates

import "github.com/git-pdca/gh-pdca/internal/record"

// Results returns what goes on the record of each row.
func Results(rows []Row) []record.GateResult {
	results := make([]record.GateResult, len(rows))
	for i, row := range rows {
		results[i] = row.GateResult
	}
	return results
}
