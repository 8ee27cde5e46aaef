package driver

import (
	"fmt"
	"strings"
	"time"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/ledger"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// Ledger returns this repository's ledger, for reading.
func (p *Project) Ledger() (*ledger.Ledger, error) {
	if book := p.ledger.Load(); book != nil {
		return book, nil
	}
	book, err := ledger.Open(p.Repo)
	if err == nil {
		p.ledger.Store(book)
	}
	return book, err
}

// Reported returns a loop as the ledger alone knows it, or nil. One that was
// merged has landed. Any other can be read, and never passes.
func (p *Project) Reported(id record.LoopID) (*Loop, error) {
	report, err := p.standing(id)
	if report == nil {
		return nil, err
	}
	l := p.landedLoop(id)
	if report.Event != record.EventMerged {
		l.Landed, l.reported, l.Branch = false, true, gitstate.Branch{Name: report.Branch}
	}
	return l, nil
}

// landedDirs lists the target's item directories, and the items of the loops
// that were merged with no bundle in it, such as one whose brief was a description.
func (p *Project) landedDirs() ([]itemDir, error) {
	dirs, err := p.historyDirs()
	if err != nil {
		return nil, err
	}
	book, err := p.Ledger()
	if err != nil {
		return nil, err
	}
	merges, err := book.Merges()
	if len(merges) == 0 {
		return dirs, err
	}
	place := make(map[string]int, len(dirs))
	for i, dir := range dirs {
		place[dir.name] = i
	}
	for _, merge := range merges {
		item := string(merge.Loop.Item())
		if _, ok := place[item]; !ok {
			place[item], dirs = len(dirs), append(dirs, itemDir{name: item})
		}
		dirs[place[item]].merges = append(dirs[place[item]].merges, merge)
	}
	return dirs, err
}

// ReportResult is the ledger's word on a loop, which informs and grants nothing.
type ReportResult struct {
	Reporter record.Reporter    `json:"reporter"`
	Event    record.ReportEvent `json:"event"`
	State    record.State       `json:"state"`
	At       time.Time          `json:"at"`
	// Current is set when the report is of the content in hand.
	Current  bool   `json:"current"`
	URL      string `json:"url,omitempty"`
	MergedBy string `json:"merged_by,omitempty"`
}

func (v *View) reportResult() *ReportResult {
	r := v.Reported
	if r == nil {
		return nil
	}
	result := &ReportResult{Reporter: r.Reporter, Event: r.Event, State: r.State, At: r.At, URL: r.URL, Current: r.Binding == v.Snapshot.Binding}
	if r.Merge != nil {
		result.MergedBy = r.Merge.By
	}
	return result
}

// listRecords lists the loop's records. Those of a merge are the ones that
// were reported with it, since the target lacks the Action's.
func (l *Loop) listRecords(v *View) (gitstate.Listing, error) {
	if (l.Landed || l.reported) && !l.ID.IsItem() {
		report, err := l.standing(l.ID)
		if err != nil {
			return nil, err
		}
		if report != nil && (l.reported || report.Event == record.EventMerged) {
			v.Reported, v.Snapshot.Attested, v.Snapshot.Landed = &report.Report, report.Attested, true
			return l.Repo.Records(report.Tree, "")
		}
	}
	return l.Repo.Records(l.Tree(), l.Dir())
}

// inform adds to a judged view what the pull request and the ledger say. The
// ledger never makes an unmerged loop pass.
func (v *View) inform() {
	l, s := v.Loop, v.Snapshot
	switch {
	case v.Reported != nil:
		v.asReported()
	case s.ID == "":
		v.withoutLoop()
	case l.Landed || l.detached || s.ID.IsItem():
	default:
		v.noteReports()
	}
	if l.Pull != nil {
		v.Notes = append(v.Notes, l.Pull.Notes...)
	} else if published := s.Bundle.Publish; published != nil && !l.Landed {
		v.Notes = append(v.Notes, describePublish(published, s))
	}
}

func describePublish(p *record.Publish, s *verdict.Snapshot) string {
	if p.PR == 0 {
		return "pushed, no PR: open it with " + s.Command("publish")
	}
	return "published as " + p.URL
}

// asReported takes the position from the report, whose writer saw the content
// and the policy of its day.
func (v *View) asReported() {
	r, s := v.Reported, v.Snapshot
	if s.Binding = r.Binding; r.Merge == nil {
		s.Landed = false
		v.State, v.Node, v.Forced = r.State, r.Node, false
		v.Verdict = verdict.Verdict{Status: verdict.Held, Reason: "only the ledger has this loop; " + describeReport(r)}
		if v.Step = (verdict.Step{Actor: verdict.Human}); r.PR > 0 && r.Event == record.EventOpen {
			v.Step.Command = fmt.Sprintf("%s check --pr %d --pr-repo %s", s.Program, r.PR, r.Repo)
		}
		return
	}
	if a := s.Bundle.Attempt; a != nil && a.Change != r.Change {
		s.Change = nil // Those files are not the ones that were merged.
	}
	v.Forced, v.Reason = !r.Accepted, "landed on "+r.Target
	note := fmt.Sprintf("reported: merged by %s on %s", r.Merge.By, r.Merge.At.Format(time.DateOnly))
	if v.Forced {
		v.Reason += " without being accepted"
		note += ", as a force: " + r.Merge.Reason
	}
	v.Notes = append(v.Notes, note)
}

// noteReports says what CI last saw of an open loop, and what the tracker said.
func (v *View) noteReports() {
	l, s := v.Loop, v.Snapshot
	book, err := l.Ledger()
	if err == nil && v.awaitsTicket() {
		var last *ledger.Report
		if last, err = book.Latest(l.ID, record.ByCLI); last != nil && last.State == record.Resolved {
			s.Resolved = true
			v.judge()
		}
	}
	if err == nil {
		var last *ledger.Report
		if last, err = book.Latest(l.ID, record.ByAction); last != nil {
			v.Reported = &last.Report
		}
	}
	switch {
	case err != nil:
		v.Notes = append(v.Notes, err.Error()) // No verdict on an open loop rests on the ledger.
	case v.Reported == nil || l.Pull != nil:
	case v.Reported.Binding != s.Binding:
		v.Notes = append(v.Notes, describeReport(v.Reported)+" (for other content)")
	default:
		v.Notes = append(v.Notes, describeReport(v.Reported))
	}
}

func describeReport(r *record.Report) string {
	by := "reported"
	if r.Reporter == record.ByAction {
		by = "reported by CI"
	}
	switch r.Event {
	case record.EventClosed:
		return fmt.Sprintf("%s: pull request %d was closed without a merge", by, r.PR)
	case record.EventMerged:
		return fmt.Sprintf("%s: merged into %s", by, r.Target)
	}
	return strings.TrimSuffix(fmt.Sprintf("%s: %s, %s", by, r.State, r.Reason), ", ")
}

// nodeVerdicts judges every node on its own, or gives those of the reported merge.
func (v *View) nodeVerdicts() []verdict.NodeVerdict {
	if v.Reported == nil || v.Reported.Merge == nil || !v.Snapshot.Landed {
		return verdict.Recompute(v.Snapshot)
	}
	var verdicts []verdict.NodeVerdict
	for _, n := range v.Reported.Merge.NeverPassed {
		verdicts = append(verdicts, verdict.NodeVerdict{Node: n.Node, Verdict: verdict.Verdict{Status: verdict.Held, Reason: n.Reason}})
	}
	return verdicts
}

// elsewhere refuses to write to a loop that has no branch in this clone.
func (l *Loop) elsewhere() error {
	if l.Pull != nil {
		return fault.Heldf("pull request %d has no branch with %s in this clone; decide on GitHub, or run git pdca start --pr %[1]d", l.Pull.Number, l.ID)
	}
	return fault.Heldf("only the ledger has %s; fetch its branch, or check out its pull request with git pdca start --pr N", l.ID)
}
