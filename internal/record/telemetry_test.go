package record_test

import (
	"strings"
	"testing"

	"github.com/git-pdca/gh-pdca/internal/record"
)

func TestTotalsNeverCountAnUnknownCostAsZero(t *testing.T) {
	priced := record.Call{
		Ending:       record.Answered,
		Seconds:      60,
		InputTokens:  new(int64(900)),
		OutputTokens: new(int64(80)),
		CostUSD:      new(0.25),
	}
	unknown := record.Call{Ending: record.TimeLimit, Seconds: 1.5}
	for want, calls := range map[string][]record.Call{
		"2 calls, 2m0s, 1800 tokens in, 160 out, $0.50":                                   {priced, priced},
		"1 call (1 failed), 1.5s, cost unknown":                                           {unknown},
		"2 calls (1 failed), 1m1.5s, 900 tokens in, 80 out, $0.25 plus 1 of unknown cost": {unknown, priced},
	} {
		if got := (*record.Telemetry)(nil).With(calls...).Totals().String(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	data, err := record.Encode(&record.Telemetry{Calls: []record.Call{unknown}})
	if err != nil || !strings.Contains(string(data), `"cost_usd": null`) {
		t.Errorf("an unknown cost was written as %s (%v)", data, err)
	}
}
