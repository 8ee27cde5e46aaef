package githubtest

import (
	"fmt"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// diffComment is a comment on a pull request's diff.
type diffComment struct {
	comment
	path string
	// line is as CommentOnDiff takes it.
	line   int
	commit record.ObjectID
	hunk   string
	// review is the id of the review that submitted it, or 0.
	review int64
}

// CommentOnDiff comments on a line of the diff, as part of the person's next review.
// Line 0 is the whole file, and a negative one counts in the old version.
func (p *Pull) CommentOnDiff(login, path string, line int, body string) {
	defer p.repo.hub.lock()()
	now := p.repo.hub.stamp()
	patch, err := git(p.repo.Dir, "diff", "refs/heads/"+p.base+"..."+string(p.head), "--", path)
	p.repo.hub.must(err)
	p.onDiff = append(p.onDiff, &diffComment{
		comment: comment{stamp: now, edited: now.at, author: login, body: body},
		path:    path, line: line, commit: p.head, hunk: hunkUpTo(patch, line),
	})
}

func (p *Pull) submitComments(login string, review int64) {
	for _, c := range p.onDiff {
		if c.author == login && c.review == 0 {
			c.review = review
		}
	}
}

// hunkUpTo returns the hunk of a patch that has a line, as far as that line, or "" if none has.
func hunkUpTo(patch string, line int) string {
	side, otherSide := "+", "-"
	if line < 0 {
		side, otherSide, line = "-", "+", -line
	}
	for _, hunk := range strings.Split(patch, "\n@@ ")[1:] {
		rows := strings.Split("@@ "+hunk, "\n")
		var at int
		_, span, _ := strings.Cut(rows[0], side)
		_, _ = fmt.Sscanf(span, "%d", &at) // Git wrote the header.
		for i, row := range rows[1:] {
			if strings.HasPrefix(row, otherSide) || strings.HasPrefix(row, `\`) {
				continue
			}
			if at == line {
				return strings.Join(rows[:i+2], "\n")
			}
			at++
		}
	}
	return ""
}

func (p *Pull) diffCommentJSON(c *diffComment) object {
	o := p.commentJSON(&c.comment).with(c.commit, "commit_id original_commit_id").with(nil, "pull_request_review_id")
	o["path"], o["diff_hunk"], o["_links"] = c.path, c.hunk, links(p.url(), "self html pull_request")
	o["side"], o["subject_type"], o["original_line"] = "RIGHT", "line", max(c.line, -c.line, 1)
	if c.line < 0 {
		o["side"] = "LEFT"
	} else if c.line == 0 {
		o["subject_type"] = "file"
	}
	if c.review != 0 {
		o["pull_request_review_id"] = c.review
	}
	// GitHub drops the line once a push has changed it. Here any push does.
	if c.commit == p.head {
		o["line"] = o["original_line"]
	}
	return o
}
