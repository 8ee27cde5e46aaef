package verdict

import (
	"strings"
	"testing"

	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/record"
)

func TestALineCommentTakesItsCodeFromTheHunk(t *testing.T) {
	const hunk = "@@ -7,3 +9,4 @@ func f() {\n a\r\n-b\n\\ No newline at end of file\n+B\n+C"
	for name, c := range map[string]struct {
		made        forge.DiffPlace
		above, code string
	}{
		"an added line":      {forge.DiffPlace{Line: 11, Hunk: hunk}, "a\nB\n", "C"},
		"a removed line":     {forge.DiffPlace{Line: 8, Side: record.Before, Hunk: hunk}, "a\n", "b"},
		"a new file":         {forge.DiffPlace{Line: 1, Hunk: "@@ -0,0 +1 @@\n+x"}, "", "x"},
		"a line outside it":  {forge.DiffPlace{Line: 12, Hunk: hunk}, "", ""},
		"a file":             {forge.DiffPlace{}, "", ""},
		"a header cut short": {forge.DiffPlace{Line: 1, Hunk: "@@ - +\n+x"}, "", ""},
	} {
		got := lineComment(forge.ReviewComment{Path: "f", Made: c.made})
		if got.Above != c.above || got.Code != c.code || got.Line != c.made.Line {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestWhichLineCommentsGoWithARequestForChanges(t *testing.T) {
	lead := forge.User{Login: "lead"}
	request := forge.Review{ID: 3, User: lead, State: forge.ChangesRequested, Commit: "head", SubmittedAt: minute(3)}
	thread := Thread{Reviews: []forge.Review{
		{ID: 1, User: lead, State: forge.Dismissed, SubmittedAt: minute(1)},
		{ID: 2, User: lead, SubmittedAt: minute(2)},
		request,
		{ID: 4, User: lead, SubmittedAt: minute(4)},
		{ID: 5, User: lead},
	}}
	say := func(login string, review int64, commit record.ObjectID, text string) {
		thread.LineComments = append(thread.LineComments, forge.ReviewComment{
			Comment: forge.Comment{User: forge.User{Login: login}, Body: text},
			Path:    "f", Review: review, Made: forge.DiffPlace{Commit: commit},
		})
	}
	say("lead", 1, "head", "dismissed")
	say("lead", 2, "old", "of another commit")
	say("lead", 2, "head", "earlier")
	say("lead", 3, "old", "its own")
	say("other", 3, "head", "someone else's")
	say("lead", 4, "head", "later")
	say("lead", 5, "head", "not submitted")
	if got := thread.commentsOf(request); len(got) != 2 || got[0].Text != "earlier" || got[1].Text != "its own" {
		t.Errorf("got %+v", got)
	}

	for range record.MaxComments {
		say("lead", 3, "head", strings.Repeat("é", record.MaxCommentText))
	}
	got := thread.commentsOf(request)
	if err := record.CheckComments(got); err != nil {
		t.Fatal(err)
	}
	if last := got[len(got)-1].Text; !strings.HasSuffix(last, "has 2 more after this comment.)") {
		t.Errorf("the last comment ends in %q", last[len(last)-60:])
	}
}
