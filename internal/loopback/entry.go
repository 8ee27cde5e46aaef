package loopback

import (
	"crypto/rand"
	_ "embed"
	"encoding/json"
	"net/http"
	"sync"
	"time"
)

// Script must come first in a served page. It defines `server`, through which the page asks for its data.
//
//go:embed entry.js
var Script string

// tickets are the ones that have not been used.
type tickets struct {
	sync.Mutex
	// expiry is zero for a ticket that was printed, which lasts until it is used.
	expiry map[string]time.Time
	spent  chan struct{}
}

func (t *tickets) issue(expiry time.Time) string {
	t.Lock()
	defer t.Unlock()
	ticket := rand.Text()
	t.expiry[ticket] = expiry
	return ticket
}

// spend reports whether a ticket is good at this time, and uses it up.
func (t *tickets) spend(ticket string, now time.Time) bool {
	t.Lock()
	defer t.Unlock()
	expiry, found := t.expiry[ticket]
	delete(t.expiry, ticket)
	if found && expiry.IsZero() {
		select {
		case t.spent <- struct{}{}:
		default:
		}
		return true
	}
	return found && now.Before(expiry)
}

// Address returns a new address to print. It lets one browser in.
func (s *Server) Address() string { return s.URL + "/?ticket=" + s.tickets.issue(time.Time{}) }

// AddressUsed receives after a browser has used an Address, so that the next can be printed.
func (s *Server) AddressUsed() <-chan struct{} { return s.tickets.spent }

// BriefPath is like Address without the URL, and is good only for a minute. It is for
// places where others may see it, such as the arguments of a browser that fails to start.
func (s *Server) BriefPath() string {
	return "/?ticket=" + s.tickets.issue(time.Now().Add(time.Minute))
}

// enter trades a ticket for the pass. It is a POST, so that a preview of the link does not use the ticket up.
// A bad ticket gets no pass and no error: the browser may have entered before, and its next request will tell.
func (s *Server) enter(w http.ResponseWriter, r *http.Request) {
	var reply struct {
		Pass string `json:"pass,omitempty"`
	}
	if s.tickets.spend(bearer(r), time.Now()) {
		reply.Pass = s.pass
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(reply) // It fails only if the client has gone.
}
