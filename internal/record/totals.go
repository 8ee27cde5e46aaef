package record

// Plus returns the sum of two totals, of which either may be nil.
func (t *Totals) Plus(other *Totals) *Totals {
	switch {
	case t == nil:
		return other
	case other == nil:
		return t
	}
	return &Totals{
		Calls:        t.Calls + other.Calls,
		Failed:       t.Failed + other.Failed,
		Seconds:      t.Seconds + other.Seconds,
		InputTokens:  plus(t.InputTokens, other.InputTokens),
		OutputTokens: plus(t.OutputTokens, other.OutputTokens),
		CostUSD:      plus(t.CostUSD, other.CostUSD),
		Unpriced:     t.Unpriced + other.Unpriced,
	}
}
