package server

import (
	"encoding/json"
	"net/http"

	"github.com/git-pdca/gh-pdca/internal/diff"
	"github.com/git-pdca/gh-pdca/internal/handler/present"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/sheetview"
)

// serveLines answers /lines.json?loop=ID&blob=ID&first=N&last=N with a list of diff.Line:
// more context for the page, only of a file that the loop's sheet shows.
func (s *Server) serveLines(w http.ResponseWriter, r *http.Request) {
	var lines []diff.Line
	err := s.checkout.open(r.Context(), func(p *load.Project) error {
		wanted, err := sheetview.ParseRange(r.URL.Query())
		if err != nil {
			return err
		}
		l, err := address{Loop: r.FormValue("loop")}.find(r.Context(), p)
		if err != nil {
			return err
		}
		v, err := l.Load(r.Context())
		if err != nil {
			return err
		}
		shown, err := present.Sheet(r.Context(), v, present.Options{})
		if err != nil {
			return err
		}
		lines, err = present.Lines(v, shown, wanted.Blob, wanted.First, wanted.Last)
		return err
	})
	if err != nil {
		refuse(w, statusOf(err), err)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(append([]diff.Line{}, lines...)) // It fails only if the client has gone.
}
