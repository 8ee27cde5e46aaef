package ledger_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/sync/errgroup"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/ledger"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/specs"
)

// ledgerRig is a bare origin and the clones that write to its book.
type ledgerRig struct {
	*testing.T
	origin string
}

func newLedgerRig(t *testing.T) ledgerRig {
	t.Helper()
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	for _, name := range []string{"GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_COMMITTER_NAME", "GIT_COMMITTER_EMAIL"} {
		t.Setenv(name, "dev@example.com")
	}
	r := ledgerRig{T: t, origin: t.TempDir()}
	r.git(r.origin, "init", "--bare", "--template=")
	return r
}

func (r ledgerRig) ok(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r ledgerRig) git(dir string, args ...string) string {
	r.Helper()
	out, err := exec.Command("git", append([]string{"-C", dir}, args...)...).CombinedOutput()
	if err != nil {
		r.Fatalf("git %s: %s", args, out)
	}
	return strings.TrimSpace(string(out))
}

func (r ledgerRig) clone() (*gitstate.Repo, *ledger.Ledger) {
	dir := r.TempDir()
	r.git(dir, "clone", "--template=", r.origin, ".")
	repo, err := gitstate.OpenDir(r.Context(), dir)
	r.ok(err)
	r.Cleanup(func() { r.ok(repo.Close()) })
	book, err := ledger.Open(repo)
	r.ok(err)
	return repo, book
}

func reportOf(id record.LoopID, event record.ReportEvent, reason string) record.Report {
	report := record.Report{
		Loop:     id,
		Event:    event,
		Reporter: record.ByAction,
		At:       time.Now(),
		State:    record.Built,
		Reason:   reason,
		Repo:     "Acme/app",
		PR:       7,
	}
	if event == record.EventMerged {
		report.Merge = &record.Merge{}
	}
	return report
}

func TestTwentyWritersAtOnceLoseNothing(t *testing.T) {
	r := newLedgerRig(t)
	const writers = 20
	var ledgers []*ledger.Ledger
	for len(ledgers) < writers {
		// Some share a clone, as lanes do.
		repo, first := r.clone()
		second, err := ledger.Open(repo)
		r.ok(err)
		ledgers = append(ledgers, first, second)
	}
	var group errgroup.Group
	for i, book := range ledgers {
		group.Go(func() error {
			if _, err := book.Add(
				t.Context(),
				reportOf("login/change", record.EventOpen, fmt.Sprint(i)),
				nil,
			); err != nil {
				return err
			}
			if err := book.AppendJournal(t.Context(), "plan", fmt.Append(nil, i)); err != nil {
				return err
			}
			return book.Sync(t.Context())
		})
	}
	r.ok(group.Wait())
	_, reader := r.clone()
	reports, err := reader.Reports("login/change")
	r.ok(err)
	lines, err := reader.Journal("plan")
	r.ok(err)
	if len(reports) != writers || len(lines) != writers {
		t.Errorf("the ledger has %d reports and %d journal lines", len(reports), len(lines))
	}
}

func TestLedgerKeepsWhatChangedAndAMergeStands(t *testing.T) {
	r := newLedgerRig(t)
	repo, book := r.clone()
	r.ok(book.Sync(t.Context()))
	if len(book.Commits()) > 0 {
		t.Fatal("a sync of nothing made a ledger")
	}
	r.ok(os.WriteFile(repo.Path("brief"), []byte("text"), 0o600))
	bundle := gitstate.Listing{record.FileBriefText: record.ObjectID(r.git(repo.Top, "hash-object", "-w", "brief"))}
	for i, step := range []struct {
		event, stands record.ReportEvent
		added         bool
	}{
		{record.EventOpen, record.EventOpen, true}, {record.EventOpen, record.EventOpen, false},
		{record.EventClosed, record.EventClosed, true}, {record.EventOpen, record.EventOpen, true},
		{record.EventMerged, record.EventMerged, true}, {record.EventOpen, record.EventMerged, true},
	} {
		added, err := book.Add(t.Context(), reportOf("login/acme__app/pr-7", step.event, ""), bundle)
		r.ok(err)
		standing, err := book.Standing("login/acme__app/pr-7")
		r.ok(err)
		kept, err := repo.Records(standing.Tree, "")
		if added != step.added || standing.Event != step.stands || err != nil || !cmp.Equal(bundle, kept) {
			t.Errorf("step %d: added is %v, and %s stands with %v, %v", i, added, standing.Event, kept, err)
		}
	}
	standing, err := book.Standing("login/acme__app/pr-7")
	r.ok(err)
	data, err := repo.ReadFile(standing.Tree, record.FileReport, record.MaxSize)
	r.ok(errors.Join(err, specs.Validate("report", data)))
	ofItem, _ := book.Loops("login")
	ofPull, _ := book.LoopsOfPull("acme/APP", 7)
	if got := fmt.Sprint(ofItem, ofPull); got != "[login/acme__app/pr-7] [login/acme__app/pr-7]" {
		t.Errorf("the indexes give %s", got)
	}
}

func TestTheActionsReportOfAMergeStandsBeforeAnyOther(t *testing.T) {
	r := newLedgerRig(t)
	_, book := r.clone()
	for i, by := range []record.Reporter{record.ByCLI, record.ByAction, record.ByAction, record.ByCLI} {
		report := reportOf("login/change", record.EventMerged, fmt.Sprint(i))
		report.Reporter = by
		_, err := book.Add(t.Context(), report, nil)
		r.ok(err)
	}
	standing, err := book.Standing("login/change")
	r.ok(err)
	if merges, err := book.Merges(); standing.Reason != "1" ||
		!cmp.Equal(merges, []ledger.Merged{{Loop: "login/change", Tree: standing.Tree}}) {
		t.Errorf("report %s stands, and the merges are %v, %v", standing.Reason, merges, err)
	}
}

func TestLedgerReadsBothCopiesAfterAPlainFetch(t *testing.T) {
	r := newLedgerRig(t)
	repo, ours := r.clone()
	other, _ := r.clone()
	theirs, err := ledger.OpenAt(other, r.origin)
	r.ok(err)
	r.ok(ours.AppendJournal(t.Context(), "plan", []byte("b"), []byte("a")))
	r.ok(theirs.AppendJournal(t.Context(), "plan", []byte("c"), []byte("a")))
	r.ok(theirs.Sync(t.Context()))
	r.git(repo.Top, "fetch")
	ours, err = ledger.Open(repo)
	r.ok(err)
	if lines, err := ours.Journal("plan"); fmt.Sprintf("%s", lines) != "[c a b]" || len(ours.Commits()) != 2 {
		t.Errorf("the journal is %s, %v", lines, err)
	}
}

func TestARefusedLedgerPushIsAnErrorAndLosesNothing(t *testing.T) {
	r := newLedgerRig(t)
	_, book := r.clone()
	hook := filepath.Join(r.origin, "hooks", "update")
	r.ok(os.Mkdir(filepath.Dir(hook), 0o700))
	r.ok(os.WriteFile(hook, []byte("#!/bin/sh\necho protected; exit 1\n"), 0o700))
	r.ok(book.AppendJournal(t.Context(), "plan", []byte("a")))
	if err := book.Sync(t.Context()); err == nil || !strings.Contains(err.Error(), "protected") {
		t.Fatalf("the error is %v", err)
	}
	r.ok(os.Remove(hook))
	r.ok(book.Sync(t.Context()))
	if got := r.git(r.origin, "show", record.LedgerBranch+":runstate/plan.jsonl"); got != "a" {
		t.Errorf("the journal is %q", got)
	}
}
