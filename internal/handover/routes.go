package handover

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strconv"

	"github.com/git-pdca/gh-pdca/internal/atomicfile"
	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/handler/present"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/sheet"
	"github.com/git-pdca/gh-pdca/internal/sheetview"
)

// maxBody is far more than a decision can hold, so that too long a draft is still kept.
const maxBody = 4 << 20

// routes are for our own page, and no contract.
func (s *session) routes() http.Handler {
	data := http.NewServeMux()
	data.Handle("GET /state.json", route(s.serveState))
	data.Handle("GET /sheet.json", route(s.serveSheet))
	data.Handle("GET /lines.json", route(s.serveLines))
	data.Handle("PUT /draft.json", takeAnswer(s.keep))
	data.Handle("POST /answer.json", takeAnswer(s.handOver))
	data.Handle("PUT /memory.json", route(s.takeMemory))
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", servePage)
	mux.Handle("/", s.ForPage(http.MaxBytesHandler(data, maxBody)))
	return mux
}

// route is a handler whose error becomes a refusal.
type route func(http.ResponseWriter, *http.Request) error

func (handle route) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	err := handle(w, r)
	switch {
	case err == nil:
	case fault.KindOf(err) == fault.Usage:
		refuse(w, http.StatusBadRequest, err)
	case fault.KindOf(err) == fault.Held:
		refuse(w, http.StatusConflict, err)
	default:
		refuse(w, http.StatusInternalServerError, err)
	}
}

func refuse(w http.ResponseWriter, code int, why error) {
	reply(w, code, map[string]string{"reason": why.Error()})
}

func reply[Body any](w http.ResponseWriter, code int, body Body) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	_ = json.NewEncoder(w).Encode(body) // It fails only if the client has gone.
}

func decode[Body any](r *http.Request, body *Body) error {
	data, err := io.ReadAll(r.Body)
	if _, tooLong := errors.AsType[*http.MaxBytesError](err); tooLong {
		return fault.Usagef("That is longer than %d MiB, and was not kept. Shorten it.", maxBody>>20)
	}
	if err != nil {
		return fmt.Errorf("read the request: %w", err)
	}
	if err := json.Unmarshal(data, body); err != nil {
		return fault.Usagef("cannot read the request: %w", err)
	}
	return nil
}

// serveState answers once there is a state that the page has not seen.
func (s *session) serveState(w http.ResponseWriter, r *http.Request) error {
	seen, _ := strconv.Atoi(r.FormValue("seen")) // With no number, it has seen none.
	now := s.await(r.Context(), seen)
	reply(w, http.StatusOK, now)
	if now.Phase == finished {
		select {
		case s.told <- struct{}{}:
		default:
		}
	}
	return nil
}

func (s *session) serveSheet(w http.ResponseWriter, _ *http.Request) error {
	shown := s.offered().sheet
	kept, err := s.drafts.Resume(shown)
	if err != nil {
		return err
	}
	reply(w, http.StatusOK, struct {
		Program string          `json:"program"`
		Sheet   *sheetview.Data `json:"sheet"`
		Draft   sheet.Answer    `json:"draft"`
		Memory  memory          `json:"memory"`
	}{s.program, sheetview.DataOf(shown), kept, s.recall()})
	return nil
}

// serveLines gives more context, only of a file on the sheet.
func (s *session) serveLines(w http.ResponseWriter, r *http.Request) error {
	wanted, err := sheetview.ParseRange(r.URL.Query())
	if err != nil {
		return err
	}
	shown := s.offered()
	lines, err := present.Lines(shown.view, shown.sheet, wanted.Blob, wanted.First, wanted.Last)
	if err != nil {
		return err
	}
	reply(w, http.StatusOK, lines)
	return nil
}

// takeAnswer reads an answer. It names its loop, since a second tab may still show the last one of a queue.
func takeAnswer(take func(record.LoopID, sheet.Answer) error) route {
	return func(w http.ResponseWriter, r *http.Request) error {
		var body struct {
			Loop   record.LoopID `json:"loop"`
			Answer sheet.Answer  `json:"answer"`
		}
		if err := decode(r, &body); err != nil {
			return err
		}
		if err := take(body.Loop, body.Answer); err != nil {
			return err
		}
		w.WriteHeader(http.StatusNoContent)
		return nil
	}
}

// memory is the page's theme, its layout and the files that were read. The browser
// cannot keep them, since its storage belongs to one port and each run has another.
type memory map[string]json.RawMessage

func (s *session) memoryFile() string { return filepath.Join(s.stateDir, "page.json") }

// recall begins afresh if the file is missing or damaged. It holds nothing that a person typed.
func (s *session) recall() memory {
	kept := memory{}
	if data, err := os.ReadFile(s.memoryFile()); err == nil {
		_ = json.Unmarshal(data, &kept)
	}
	return kept
}

func (s *session) takeMemory(w http.ResponseWriter, r *http.Request) error {
	var kept memory
	if err := decode(r, &kept); err != nil {
		return err
	}
	data, err := json.Marshal(kept)
	if err != nil {
		return fmt.Errorf("encode the page's settings: %w", err)
	}
	if err := atomicfile.WritePrivate(s.memoryFile(), data); err != nil {
		return err
	}
	w.WriteHeader(http.StatusNoContent)
	return nil
}
