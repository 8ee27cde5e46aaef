package verdict

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// NeedsLineComments reports whether a review that counts requests changes. It needs the Permissions.
func (t Thread) NeedsLineComments(rules config.GitHub) bool {
	return slices.ContainsFunc(t.candidates(), func(c candidate) bool {
		return c.form == "review" && c.Token.Iterates() && t.whyIgnored(c, rules) == ""
	})
}

// commentsOf returns the comments that go with a request for changes, within a decision's bounds.
func (t Thread) commentsOf(request forge.Review) []record.Comment {
	var all []record.Comment
	for _, c := range t.LineComments {
		if c.Path != "" && strings.TrimSpace(c.Body) != "" && t.goesWith(c, request) {
			all = append(all, lineComment(c))
		}
	}
	if left := len(all) - record.MaxComments; left > 0 {
		all = all[:record.MaxComments]
		last := &all[len(all)-1]
		more := fmt.Sprintf("\n\n(The review on GitHub has %d more after this comment.)", left)
		last.Text = clipBytes(last.Text, record.MaxCommentText-len(more)) + more
	}
	return all
}

// goesWith reports whether a comment is part of a request for changes. People often comment
// line by line and only then request changes, so their earlier comments on that commit are too.
// Nobody else's ever is, not even a reply.
func (t Thread) goesWith(c forge.ReviewComment, request forge.Review) bool {
	if c.User.Login != request.User.Login {
		return false
	}
	return c.Review == request.ID || c.Made.Commit == request.Commit &&
		slices.ContainsFunc(t.Reviews, func(r forge.Review) bool {
			submitted := !r.SubmittedAt.IsZero() && !r.SubmittedAt.After(request.SubmittedAt)
			return r.ID == c.Review && submitted && r.State != forge.Dismissed
		})
}

func lineComment(c forge.ReviewComment) record.Comment {
	text := strings.TrimSpace(strings.ReplaceAll(c.Body, "\r\n", "\n"))
	comment := record.Comment{
		Location: record.Location{Path: c.Path, Line: max(c.Made.Line, 0)},
		Side:     c.Made.Side,
		Text:     clipBytes(text, record.MaxCommentText),
	}
	first, lines := sideOfHunk(c.Made.Hunk, c.Made.Side)
	if at := comment.Line - first; first > 0 && at >= 0 && at < len(lines) {
		comment.Quote(lines, at)
	}
	return comment
}

// sideOfHunk returns the lines that a hunk has of one version of its file, and the number of
// the first. That is 0 unless the hunk begins like "@@ -7,3 +7,4 @@".
func sideOfHunk(hunk string, side record.Side) (first int, lines []string) {
	rows := strings.Split(hunk, "\n")
	header := strings.Fields(rows[0])
	if len(header) < 3 || header[0] != "@@" {
		return 0, nil
	}
	span := header[2]
	if side == record.Before {
		span = header[1]
	}
	start, _, _ := strings.Cut(span[1:], ",")
	first, err := strconv.Atoi(start)
	if err != nil {
		return 0, nil
	}
	for _, row := range rows[1:] {
		if row != "" && (row[0] == ' ' || row[0] == span[0]) {
			lines = append(lines, row[1:])
		}
	}
	return first, lines
}

// clipBytes cuts a text to at most n bytes, and marks the cut.
func clipBytes(text string, n int) string {
	const mark = "…"
	if len(text) <= n {
		return text
	}
	return strings.ToValidUTF8(text[:n-len(mark)], "") + mark
}
