package agent

import (
	"encoding/base64"
	"encoding/json"
	"strings"
	"time"
)

// Login is a file that keeps the user logged in. Each call has a config
// directory of its own, so that no transcript or memory passes between roles,
// and works on a Copy of the user's File there.
type Login struct {
	File, Copy string
	// Read makes sense of the file's content. It is nil for a file that the agent has no cause to change.
	Read func(data []byte) Session
	// Hasten returns content that makes the agent renew its token as it starts. It may be nil.
	Hasten func(data []byte) []byte
}

// Session is what a login file holds.
type Session struct {
	// Live is false for what an agent leaves when it is logged out, and for a file that is half written.
	Live bool
	// Expires is when its access token must be renewed, or zero if that is unknown or never.
	Expires time.Time
}

// unixMilli is time.UnixMilli, with zero for a time that is not given.
func unixMilli(ms int64) time.Time {
	if ms == 0 {
		return time.Time{}
	}
	return time.UnixMilli(ms)
}

// tokenExpiry reads when a JSON Web Token expires, or returns zero.
func tokenExpiry(token string) time.Time {
	parts := strings.Split(token, ".")
	if len(parts) != 3 {
		return time.Time{}
	}
	payload, err := base64.RawURLEncoding.DecodeString(parts[1])
	if err != nil {
		return time.Time{}
	}
	var claims struct{ Exp int64 }
	if err := json.Unmarshal(payload, &claims); err != nil {
		return time.Time{}
	}
	return unixMilli(claims.Exp * 1000)
}
