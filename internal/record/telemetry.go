package record

// Telemetry lists every call to a runner, failed ones too.
type Telemetry struct {
	Header
	Calls []Call `json:"calls,omitempty"`
}

// Call is one run of a role. A figure that is not known is null, never 0.
type Call struct {
	Role         Role     `json:"role"`
	Runner       Runner   `json:"runner"`
	Seconds      float64  `json:"seconds"`
	InputTokens  *int64   `json:"input_tokens"`
	OutputTokens *int64   `json:"output_tokens"`
	CostUSD      *float64 `json:"cost_usd"`
}

// Validate implements Record.
func (t *Telemetry) Validate() error { return nil }
