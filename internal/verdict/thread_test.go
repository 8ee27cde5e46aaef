package verdict

import (
	"strings"
	"testing"
	"time"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/record"
)

func minute(n int64) time.Time { return time.Unix(60*n, 0) }

func review(login string, state forge.ReviewState, at int64) forge.Review {
	return forge.Review{
		User:        forge.User{Login: login, Kind: forge.Person},
		State:       state,
		Commit:      "head",
		SubmittedAt: minute(at),
	}
}

func TestWhichStatementsCount(t *testing.T) {
	accept := func(created, updated int64) []forge.Comment {
		return []forge.Comment{{
			User: forge.User{Login: "writer", Kind: forge.Person}, Body: "/pdca accept " + strings.Repeat("a", 40),
			CreatedAt: minute(created), UpdatedAt: minute(updated),
		}}
	}
	reviews := func(all ...forge.Review) Thread { return Thread{Reviews: all} }
	approval := review("writer", forge.Approved, 1)
	byApp := approval
	byApp.User.Kind = forge.App
	for _, c := range []struct {
		name    string
		thread  Thread
		rules   config.GitHub
		counts  record.Token
		ignored string
	}{
		{name: "a writer's approval", thread: reviews(approval), counts: record.TokenAccept},
		{name: "an app's", thread: reviews(byApp)},
		{name: "a reader's", thread: reviews(review("reader", forge.Approved, 1)), ignored: "no write permission"},
		{name: "an unknown's", thread: reviews(review("unknown", forge.Approved, 1)), ignored: "does not tell"},
		{name: "an unknown's refusal", thread: reviews(review("unknown", forge.ChangesRequested, 1)), counts: record.TokenIterateDo},
		{name: "dismissed", thread: reviews(approval, review("writer", forge.Dismissed, 2))},
		{name: "then a comment", thread: reviews(approval, review("writer", "COMMENTED", 2)), counts: record.TokenAccept},
		{name: "then a refusal", thread: reviews(approval, review("writer", forge.ChangesRequested, 2)), counts: record.TokenIterateDo},
		{name: "not an approver", thread: reviews(approval), rules: config.GitHub{Approvers: []string{"lead"}}, ignored: "approvers"},
		{name: "the author's", thread: Thread{Author: "Writer", Comments: accept(1, 1)}, ignored: "self_accept"},
		{name: "a command", thread: Thread{Comments: accept(1, 1)}, counts: record.TokenAccept},
		{name: "an edited command", thread: Thread{Comments: accept(1, 2)}, ignored: "was edited"},
		{name: "a command after the merge", thread: Thread{MergedAt: minute(1), Comments: accept(2, 2)}},
		{name: "a review after the merge", thread: Thread{MergedAt: minute(1), Reviews: []forge.Review{review("writer", forge.Approved, 2)}}},
	} {
		t.Run(c.name, func(t *testing.T) {
			c.thread.Permissions = map[string]Permission{"writer": CanWrite, "reader": CannotWrite}
			counted, ignored := c.thread.Statements(c.rules)
			var tokens string
			for _, st := range counted {
				tokens += string(st.Token)
			}
			why := strings.Join(ignored, "\n")
			if tokens != string(c.counts) || !strings.Contains(why, c.ignored) || (why == "") != (c.ignored == "") {
				t.Errorf("%q counts, and ignored is %q", tokens, why)
			}
		})
	}
}

func TestWhatAnApprovalIsOf(t *testing.T) {
	s := readyLoop().Snapshot
	seal := Of(s).Seal(s)
	approval := Statement{Token: record.TokenAccept, Note: record.Note{By: "lead", At: minute(5)}, Commit: "head"}
	command := func(seal record.Seal) Witnessed {
		return Witnessed{Statement: Statement{Token: record.TokenAccept, Seal: seal}}
	}
	review := func(then *Content, shifts *forge.Shifts, statuses []forge.Status) Witnessed {
		return Witnessed{Statement: approval, Then: then, Shifts: shifts, Statuses: statuses}
	}
	same, described := &Content{Binding: s.Binding}, &Content{Binding: s.Binding, Described: true}
	confirmed := func(at int64) []forge.Status {
		return []forge.Status{
			{
				Context:     forge.LoopContext,
				State:       forge.Success,
				CreatedAt:   minute(at),
				Description: acceptedStatus("lead", seal),
			},
		}
	}
	for _, c := range []struct {
		name    string
		seen    Witnessed
		accepts bool
	}{
		{"this content", review(same, &forge.Shifts{}, nil), true},
		{"other content", review(&Content{Binding: record.Binding{Change: "other"}}, &forge.Shifts{}, nil), false},
		{"a commit that is gone", review(nil, nil, nil), false},
		{"shifts that were not read", review(same, nil, nil), false},
		{"a base that moved since", review(same, &forge.Shifts{Base: minute(6)}, nil), false},
		{"that, confirmed by the Action", review(same, &forge.Shifts{Base: minute(6)}, confirmed(5)), true},
		{"that, confirmed only before the review", review(same, &forge.Shifts{Base: minute(6)}, confirmed(4)), false},
		{"a description that is no brief", review(same, &forge.Shifts{Description: minute(6)}, nil), true},
		{"a description that is the brief", review(described, &forge.Shifts{Description: minute(6)}, nil), false},
		{"this seal", command(seal), true},
		{"another seal", command("other"), false},
	} {
		attested := *s
		attested.Attested, _ = Attest(s, []Witnessed{c.seen})
		if v := Of(&attested); v.Done() != c.accepts {
			t.Errorf("%s: it is %s: %s", c.name, v.Status(), v.Reason())
		}
	}
}
