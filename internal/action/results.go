package action

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/forge/github"
	"github.com/git-pdca/gh-pdca/internal/gates"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/handler/gating"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// A job leaves its results as notices, which GitHub keeps with its run: that
// needs no write token, and works for forks and on every host.
const (
	noticeTitle = "git pdca gate results"
	// GitHub keeps ten notices of a step, of 4,096 characters each.
	maxNotices, noticeSize = 10, 4000
	maxResults             = 4 << 20
)

// results is all that a job which ran the pull request's code tells another.
// That code can forge it, so it holds nothing but what the gates said.
type results struct {
	// Base is the merge base, which gates are given.
	Base record.ObjectID `json:"base"`
	// Onto is the commit of the target that the gates saw merged with the head. It is empty if they saw the head alone.
	Onto record.ObjectID `json:"onto,omitempty"`
	// OldWorkflow marks a second attempt after the target moved. GitHub runs
	// that with the workflow as it was, which the target may have mended since.
	OldWorkflow bool `json:"old_workflow,omitempty"`
	// Text is the digest of the title and the description, which at_publish gates are given.
	Text record.Digest       `json:"text"`
	Rows []record.GateResult `json:"rows"`
}

func newResults(v *load.View) *results {
	r := &results{Text: record.NewFields("pull-text").Add(v.PullEnv()...).Digest()}
	// The base of a queue's commit moves as those ahead of it land.
	if v.Loop.Branch.Name == v.Loop.Pull.Head.Branch {
		r.Base = v.Loop.MergeBase.ID
	}
	return r
}

// rows returns the rows that are about the view's content and today's gates,
// and the gates that have none. A nil results has no row.
func (r *results) rows(v *load.View) (rows []gates.Row, missing []record.GateID) {
	s, now := v.Snapshot, newResults(v)
	for _, g := range s.Gates {
		var row *record.GateResult
		if r != nil && r.Base == now.Base && (!g.AtPublish || r.Text == now.Text) {
			row = (&record.Gates{Rows: r.Rows}).Row(g.ID)
		}
		if row == nil || row.Definition != g.Digest || row.Tree != s.Tree || row.Result == record.Deferred {
			missing = append(missing, g.ID)
			continue
		}
		recorded := s.Row(g)
		if r.Onto != "" && recorded != nil && recorded.Result == record.Fail {
			recorded = nil // It failed on other content, which the target may have mended.
		}
		rows = append(rows, gates.Row{GateResult: asConfigured(*row, g, recorded), Cached: true})
	}
	return rows, missing
}

// asConfigured takes from the policy what a row only repeats. A failure that
// the branch has recorded since the run makes a pass flaky, as a new run would find.
func asConfigured(row record.GateResult, g verdict.Gate, recorded *record.GateResult) record.GateResult {
	row.Cmd, row.Tier, row.Gating = g.Cmd, g.Tier, g.IsGating()
	if recorded != nil && !g.AtPublish && !recorded.FailedWithLess(row.Lacked) {
		row.Flaky = cmp.Or(row.Flaky, recorded.Flaky)
		row.NoteFailedTests(recorded.FailedTests)
		if recorded.Result == record.Fail && !row.Result.Red() {
			row.Flaky = cmp.Or(row.Flaky, recorded.Evidence, "an earlier run failed")
		}
	}
	return row
}

// describeMerge says what the gates ran on, for a loop that is behind its target.
func (r *results) describeMerge(onto gitstate.Branch) string {
	if r.Onto == onto.Tip.ID {
		return onto.Name + " has moved; the gates ran on the merge of the two"
	}
	return "the gates have not run on the merge with " + onto.Name + " as it is now"
}

// source supplies these results in place of a run of the gates.
func (r *results) source(v *load.View) ([]gates.Row, error) {
	rows, missing := r.rows(v)
	if len(missing) > 0 {
		return nil, gating.ErrNoRows
	}
	return rows, nil
}

// notices encodes the results. If they do not fit, their uncovered lines go, then their tails, their evidence,
// and then the words of their findings. No finding is dropped.
func (r *results) notices() ([]github.Annotation, error) {
	short := *r
	short.Rows = slices.Clone(r.Rows)
	for _, shorten := range []func(*record.GateResult){
		func(row *record.GateResult) { row.Cmd = "" },
		func(row *record.GateResult) { row.Uncovered = nil },
		func(row *record.GateResult) { row.Tail = "" },
		func(row *record.GateResult) { row.Evidence, row.Flaky = "", row.Flaky[:min(len(row.Flaky), 1)] },
		func(row *record.GateResult) {
			row.Findings = slices.Clone(row.Findings)
			for i := range row.Findings {
				row.Findings[i].Text = "Gate " + string(row.ID) + " found something here. Run the gate to read it."
			}
		},
	} {
		for i := range short.Rows {
			shorten(&short.Rows[i])
		}
		var packed bytes.Buffer
		zip := gzip.NewWriter(&packed)
		if err := errors.Join(json.NewEncoder(zip).Encode(short), zip.Close()); err != nil {
			return nil, fmt.Errorf("compress the results: %w", err)
		}
		parts := slices.Collect(slices.Chunk(base64.StdEncoding.AppendEncode(nil, packed.Bytes()), noticeSize))
		if len(parts) > maxNotices {
			continue
		}
		notices := make([]github.Annotation, len(parts))
		for i, part := range parts {
			notices[i] = github.Annotation{Title: partTitle(i, len(parts)), Message: string(part)}
		}
		return notices, nil
	}
	return nil, errors.New("the results of the gates do not fit in a job's notices")
}

func partTitle(i, of int) string { return fmt.Sprintf("%s %d/%d", noticeTitle, i+1, of) }

// readResults reverses notices. It returns nil for a job that left none, and
// refuses one that left two sets, since another step may have printed either.
func readResults(annotations []github.Annotation) (*results, error) {
	parts := slices.DeleteFunc(slices.Clone(annotations), func(a github.Annotation) bool {
		return !strings.HasPrefix(a.Title, noticeTitle)
	})
	if len(parts) == 0 {
		return nil, nil
	}
	var text strings.Builder
	for i := range parts {
		at := slices.IndexFunc(parts, func(a github.Annotation) bool { return a.Title == partTitle(i, len(parts)) })
		if at < 0 {
			return nil, errors.New("some are missing, or another step printed its own")
		}
		text.WriteString(parts[at].Message)
	}
	zip, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(text.String())))
	if err != nil {
		return nil, fmt.Errorf("decompress the results: %w", err)
	}
	data, err := io.ReadAll(io.LimitReader(zip, maxResults))
	if err != nil {
		return nil, fmt.Errorf("decompress the results: %w", err)
	}
	r := &results{}
	if err := json.Unmarshal(data, r); err != nil {
		return nil, fmt.Errorf("decode the results: %w", err)
	}
	if err := (&record.Gates{Rows: r.Rows}).Validate(); err != nil {
		return nil, err
	}
	return r, nil
}
