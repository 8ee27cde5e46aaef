package server

import (
	"encoding/json"
	"net/http"

	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/report"
)

// serveSheet answers /sheet.json?loop=ID with a report.Sheet, for the loop that the page has opened.
func (s *Server) serveSheet(w http.ResponseWriter, r *http.Request) {
	var shown report.Sheet
	err := s.checkout.open(r.Context(), func(p *load.Project) error {
		l, err := address{Loop: r.FormValue("loop")}.find(r.Context(), p)
		if err != nil {
			return err
		}
		v, err := l.Load(r.Context())
		if err != nil {
			return err
		}
		shown, err = report.SheetOf(r.Context(), v)
		return err
	})
	if err != nil {
		refuse(w, statusOf(err), err)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(shown) // It fails only if the client has gone.
}
