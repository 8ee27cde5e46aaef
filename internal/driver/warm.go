package driver

import (
	"crypto/ed25519"
	"sync"

	"github.com/git-pdca/gh-pdca/internal/intake"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// warmUp has each library build the tables that it builds on first use. That
// is a tenth of a hook's time, and can be spent while git is being asked for
// the loop. The answers are of no interest.
var warmUp = sync.OnceFunc(func() {
	for _, r := range []record.Record{&record.Brief{}, &record.Attempt{}, &record.Gates{}, &record.Summary{}, &record.Decision{}} {
		_ = record.Decode([]byte("{}"), r)
	}
	_, _ = intake.Brief([]byte("- Slug: a"), "")
	verdict.GraphOf(record.PRLoop)
	ed25519.Verify(make([]byte, ed25519.PublicKeySize), nil, make([]byte, ed25519.SignatureSize))
})
