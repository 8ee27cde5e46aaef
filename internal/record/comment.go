package record

import (
	"fmt"
	"strconv"
	"strings"
)

// Side says which version of a file a line number counts in.
type Side string

// The two sides of a change.
const (
	// After is the file as the change leaves it. It is the zero value.
	After Side = ""
	// Before is the file without the change, where a removed line is.
	Before Side = "before"
)

// Comment is what a person said about one line of a change, or about a whole file if it has no line.
type Comment struct {
	Location
	Side Side   `json:"side,omitempty"`
	Text string `json:"text"`
	// Code is the line as the person saw it.
	Code string `json:"code,omitempty"`
	// Above and Below are the few lines around it. Each of those ends in a newline.
	Above string `json:"above,omitempty"`
	Below string `json:"below,omitempty"`
}

// The bounds on a decision's comments, which keep its file far below MaxSize.
const (
	MaxComments    = 100
	MaxCommentText = 4 << 10
	// A quote has quoteMargin lines on either side, and maxQuotedLine bytes of each line.
	quoteMargin   = 2
	maxQuotedLine = 400
)

// Quote fills in the comment's code: the line at an index, and those around it.
func (c *Comment) Quote(lines []string, at int) {
	join := func(part []string) string {
		var text strings.Builder
		for _, line := range part {
			text.WriteString(QuotedLine(line) + "\n")
		}
		return text.String()
	}
	c.Above = join(lines[max(0, at-quoteMargin):at])
	c.Code = QuotedLine(lines[at])
	c.Below = join(lines[at+1 : min(len(lines), at+1+quoteMargin)])
}

// QuotedLine returns a line of a file as a comment keeps it: valid UTF-8, with no line ending, and cut if it is long.
func QuotedLine(line string) string {
	line = strings.ToValidUTF8(strings.TrimRight(line, "\r\n"), "\uFFFD")
	if len(line) > maxQuotedLine {
		return strings.ToValidUTF8(line[:maxQuotedLine], "") + "…"
	}
	return line
}

func (c Comment) fields() []string {
	return []string{c.Path, strconv.Itoa(c.Line), string(c.Side), c.Text, c.Code, c.Above, c.Below}
}

// CheckComments says what is wrong with the form of a decision's comments, or returns nil.
func CheckComments(comments []Comment) error {
	if len(comments) > MaxComments {
		return fmt.Errorf("there are %d comments, and a decision holds %d at most", len(comments), MaxComments)
	}
	for _, c := range comments {
		switch {
		case c.Path == "" || c.Line < 0:
			return fmt.Errorf("a comment is on line %d of %q, which is no place", c.Line, c.Path)
		case c.Side != After && c.Side != Before:
			return fmt.Errorf("the comment on %s has the side %q, and only %q is known", c.Where(), c.Side, Before)
		case strings.TrimSpace(c.Text) == "":
			return fmt.Errorf("the comment on %s has no text", c.Where())
		case len(c.Text) > MaxCommentText:
			return fmt.Errorf("the comment on %s is longer than %d KiB", c.Where(), MaxCommentText>>10)
		}
	}
	return nil
}

// Gist says in few words why a change was sent back: the reason, or else where the comments are.
func Gist(reason string, comments []Comment) string {
	switch {
	case reason != "" || len(comments) == 0:
		return reason
	case len(comments) == 1:
		return "a comment on " + comments[0].Where()
	}
	return fmt.Sprintf("comments on %s and %d more", comments[0].Where(), len(comments)-1)
}
