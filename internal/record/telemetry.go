package record

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// Telemetry lists every call to a runner, failed ones too.
type Telemetry struct {
	Header
	Calls []Call `json:"calls,omitempty"`
}

// Ending says how a call ended.
type Ending string

// The endings of a call. Only Answered gives a result.
const (
	Answered Ending = "answered"
	// InvalidAnswer is an answer that does not fit the role's schema.
	InvalidAnswer Ending = "invalid-answer"
	NoAnswer      Ending = "no-answer"
	TimeLimit     Ending = "time-limit"
	TurnLimit     Ending = "turn-limit"
	CostLimit     Ending = "cost-limit"
	MemoryLimit   Ending = "memory-limit"
	// Unauthorized is a missing login, a refused key or an account with no credit.
	Unauthorized Ending = "unauthorized"
	// UsageLimit is a plan's allowance that is spent for now. It comes back by itself, but not within a retry.
	UsageLimit Ending = "usage-limit"
	// Unavailable is a rate limit, a server's error or a lost connection.
	Unavailable Ending = "unavailable"
	Interrupted Ending = "interrupted"
	// Crashed is every other failure.
	Crashed Ending = "crashed"
)

// Call is one run of a role. A figure that is not known is null, never 0.
type Call struct {
	Role   Role   `json:"role"`
	Runner Runner `json:"runner"`
	Model  string `json:"model,omitempty"`
	// Attempt is the loop's attempt that the call worked on, counted from 1.
	Attempt      int       `json:"attempt,omitempty"`
	Started      time.Time `json:"started,omitzero"`
	Ending       Ending    `json:"ending,omitempty"`
	Seconds      float64   `json:"seconds"`
	PeakMemory   *int64    `json:"peak_memory_bytes"`
	Turns        *int64    `json:"turns"`
	InputTokens  *int64    `json:"input_tokens"`
	OutputTokens *int64    `json:"output_tokens"`
	CostUSD      *float64  `json:"cost_usd"`
	// Resets is when a UsageLimit ends, if the runner said so.
	Resets time.Time `json:"resets,omitzero"`
}

// Validate implements Record.
func (t *Telemetry) Validate() error { return nil }

// With returns a copy that lists calls too. A nil Telemetry is an empty one.
func (t *Telemetry) With(calls ...Call) *Telemetry {
	if t == nil {
		return &Telemetry{Calls: calls}
	}
	return &Telemetry{Calls: slices.Concat(t.Calls, calls)}
}

// Totals sums calls. A sum is null when no call reported its figure.
type Totals struct {
	Calls        int      `json:"calls"`
	Failed       int      `json:"failed"`
	Seconds      float64  `json:"seconds"`
	InputTokens  *int64   `json:"input_tokens"`
	OutputTokens *int64   `json:"output_tokens"`
	CostUSD      *float64 `json:"cost_usd"`
	// Unpriced counts the calls that CostUSD leaves out.
	Unpriced int `json:"unpriced"`
}

// Totals returns the sums over all calls, or nil when there was none.
func (t *Telemetry) Totals() *Totals {
	if t == nil || len(t.Calls) == 0 {
		return nil
	}
	sum := &Totals{Calls: len(t.Calls)}
	for _, c := range t.Calls {
		sum.Seconds += c.Seconds
		sum.InputTokens = plus(sum.InputTokens, c.InputTokens)
		sum.OutputTokens = plus(sum.OutputTokens, c.OutputTokens)
		sum.CostUSD = plus(sum.CostUSD, c.CostUSD)
		if c.CostUSD == nil {
			sum.Unpriced++
		}
		if c.Ending != "" && c.Ending != Answered {
			sum.Failed++
		}
	}
	return sum
}

// plus adds two figures, of which either may be unknown.
func plus[N int64 | float64](a, b *N) *N {
	switch {
	case b == nil:
		return a
	case a == nil:
		return new(*b)
	}
	return new(*a + *b)
}

// String reads like "3 calls (1 failed), 2m10s, 9000 tokens in, 800 out, $0.42".
func (t *Totals) String() string {
	calls := fmt.Sprintf("%d calls", t.Calls)
	if t.Calls == 1 {
		calls = "1 call"
	}
	if t.Failed > 0 {
		calls += fmt.Sprintf(" (%d failed)", t.Failed)
	}
	parts := []string{calls, time.Duration(t.Seconds * float64(time.Second)).Round(100 * time.Millisecond).String()}
	if t.InputTokens != nil && t.OutputTokens != nil {
		parts = append(parts, fmt.Sprintf("%d tokens in, %d out", *t.InputTokens, *t.OutputTokens))
	}
	switch {
	case t.CostUSD == nil:
		parts = append(parts, "cost unknown")
	case t.Unpriced > 0:
		parts = append(parts, fmt.Sprintf("$%.2f plus %d of unknown cost", *t.CostUSD, t.Unpriced))
	default:
		parts = append(parts, fmt.Sprintf("$%.2f", *t.CostUSD))
	}
	return strings.Join(parts, ", ")
}
