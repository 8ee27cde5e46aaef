package loopback

import (
	"crypto/subtle"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/fault"
)

// guard keeps out other sites in the person's browser.
func (s *Server) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("X-Frame-Options", "DENY")
		w.Header().Set("Referrer-Policy", "no-referrer")
		w.Header().Set("Cross-Origin-Opener-Policy", "same-origin")
		w.Header().Set("Cross-Origin-Resource-Policy", "same-origin")
		// Any port will do, so that a tunnel may use its own.
		host, origin := strings.ToLower((&url.URL{Host: r.Host}).Hostname()), r.Header.Get("Origin")
		switch {
		case !slices.Contains([]string{"127.0.0.1", "localhost", "::1"}, host):
			s.options.Refuse(w, http.StatusForbidden, fault.Usagef("the Host %q is not loopback", r.Host))
		case origin != "" && origin != "http://"+r.Host:
			s.options.Refuse(w, http.StatusForbidden, fault.Usagef("the Origin %q is not this server", origin))
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// ForPrograms lets through the requests that bear the token.
func (s *Server) ForPrograms(next http.Handler) http.Handler {
	return s.require(next, "this needs the token that %s printed when it started", s.Token)
}

// ForPage lets through the requests of a page that has entered, and those that bear the token.
func (s *Server) ForPage(next http.Handler) http.Handler {
	const advice = "Open the latest address that %s printed in your terminal. " +
		"Each address works once, and each run of the command needs a new one."
	return s.require(next, advice, s.pass, s.Token)
}

// IsToken reports whether secret is the token.
func (s *Server) IsToken(secret string) bool { return same(secret, s.Token) }

// require refuses a request that bears none of the secrets. advice is a format for the command's name.
func (s *Server) require(next http.Handler, advice string, secrets ...string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if slices.ContainsFunc(secrets, func(secret string) bool { return same(bearer(r), secret) }) {
			next.ServeHTTP(w, r)
			return
		}
		w.Header().Set("WWW-Authenticate", "Bearer")
		s.options.Refuse(w, http.StatusUnauthorized, fault.Usagef(advice, s.options.Command))
	})
}

func bearer(r *http.Request) string {
	scheme, secret, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return secret
}

func same(a, b string) bool { return subtle.ConstantTimeCompare([]byte(a), []byte(b)) == 1 }
