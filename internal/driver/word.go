package driver

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/intake"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/render"
)

// Word is a review or a command by someone who may decide.
type Word struct {
	// Token is empty for a clearance, which has Names: findings and gates.
	Token record.Token
	Names []string
	record.Note
	URL string
	// Commit is what a review was of, and Seal what a command named. A refusal may have neither.
	Commit record.ObjectID
	Seal   record.Seal
}

// Grants reports whether the word lets a change through, and does not stop it.
func (w Word) Grants() bool { return w.Token == record.TokenAccept || w.Token == "" }

// Conversation is what people said on an issue or a pull request.
type Conversation struct {
	// Words are oldest first.
	Words []Word
	// Ignored says why a review or a command decides nothing, unless its author has since given one that does.
	Ignored []string

	ignored  []record.Note
	comments []forge.Comment
	hub      forge.Forge
	rules    config.GitHub
	author   string
	writers  map[string]bool
}

// ReadComments returns a conversation that has no Words, for OurComment.
func ReadComments(ctx context.Context, hub forge.Forge, number int) (*Conversation, error) {
	comments, err := hub.Comments(ctx, number)
	return &Conversation{comments: comments, hub: hub, writers: map[string]bool{}}, err
}

// Listen reads the commands on an issue or a pull request, beside the pull
// request's reviews. Whoever acts is authorised, whoever the author is.
// Nothing said after a merge counts. For an issue, pull is nil.
func (p *Project) Listen(ctx context.Context, hub forge.Forge, number int, pull *forge.Pull, reviews []forge.Review) (*Conversation, error) {
	c, err := ReadComments(ctx, hub, number)
	if err != nil {
		return nil, err
	}
	c.rules = p.Config.GitHub
	if pull != nil {
		c.author = pull.User.Login
	}
	late := func(at time.Time) bool { return pull != nil && pull.Merged() && at.After(pull.MergedAt) }
	// Late reviews go first, or one would hide what its author said in time.
	reviews = slices.DeleteFunc(slices.Clone(reviews), func(r forge.Review) bool { return late(r.SubmittedAt) })
	for _, r := range standingReviews(reviews) {
		w := Word{Token: record.TokenAccept, Note: record.Note{By: r.User.Login, At: r.SubmittedAt, Reason: r.Body}, URL: r.URL, Commit: r.Commit}
		if r.State == forge.ChangesRequested {
			w.Token = record.TokenIterateDo
		}
		if err := c.hear(ctx, "review", w, nil); err != nil {
			return nil, err
		}
	}
	for _, comment := range c.comments {
		if !comment.User.IsPerson() || isOurs(comment) || late(comment.CreatedAt) {
			continue
		}
		for _, cmd := range intake.Commands(comment.Body) {
			w := Word{Token: cmd.Token, Names: cmd.Names, Note: record.Note{By: comment.User.Login, At: comment.CreatedAt, Reason: cmd.Reason}, URL: comment.URL, Seal: cmd.Seal}
			// Anyone who can write can edit another's comment, and it keeps its author.
			if cmd.Err == nil && w.Grants() && comment.UpdatedAt.After(comment.CreatedAt) {
				cmd.Err = errors.New("the comment was edited; post it anew")
			}
			if err := c.hear(ctx, "command", w, cmd.Err); err != nil {
				return nil, err
			}
		}
	}
	slices.SortStableFunc(c.Words, func(a, b Word) int { return a.At.Compare(b.At) })
	for _, note := range c.ignored {
		if !c.spokeSince(note) && !slices.Contains(c.Ignored, note.Reason) {
			c.Ignored = append(c.Ignored, note.Reason)
		}
	}
	return c, nil
}

func isOurs(comment forge.Comment) bool {
	return strings.HasPrefix(comment.Body, render.CommentMarker)
}

// standingReviews returns each person's last review that decided, unless it was dismissed.
func standingReviews(reviews []forge.Review) []forge.Review {
	var standing []forge.Review
	seen := map[string]bool{}
	for _, r := range slices.Backward(reviews) {
		if decided := r.State == forge.Approved || r.State == forge.ChangesRequested; decided || r.State == forge.Dismissed {
			if decided && r.User.IsPerson() && !seen[r.User.Login] {
				standing = append(standing, r)
			}
			seen[r.User.Login] = true
		}
	}
	slices.Reverse(standing)
	return standing
}

// hear keeps a word, or says why it does not count.
func (c *Conversation) hear(ctx context.Context, what string, w Word, flaw error) error {
	why := ""
	may, err := c.rules.Lists(w.By), error(nil)
	if len(c.rules.Approvers) == 0 {
		may, err = c.canWrite(ctx, w.By)
	}
	switch {
	case errors.Is(err, forge.ErrForbidden):
		// GitHub tells only writers who else can write. Unknown is not pass.
		if w.Grants() {
			why = "GitHub does not tell this token who has write permission"
		}
	case err != nil:
		return err
	case !may && len(c.rules.Approvers) > 0:
		why = "they are not among github.approvers"
	case !may:
		why = "they have no write permission"
	case flaw != nil:
		why = flaw.Error()
	case w.Grants() && !c.rules.SelfAccept && strings.EqualFold(w.By, c.author):
		why = "github.self_accept forbids accepting one's own change"
	}
	if why != "" {
		c.ignored = append(c.ignored, record.Note{By: w.By, At: w.At, Reason: fmt.Sprintf("a %s by %s does not count: %s", what, w.By, why)})
		return nil
	}
	if len(w.Reason) > MaxReason {
		w.Reason = strings.ToValidUTF8(w.Reason[:MaxReason], "")
	}
	c.Words = append(c.Words, w)
	return nil
}

func (c *Conversation) spokeSince(n record.Note) bool {
	return slices.ContainsFunc(c.Words, func(w Word) bool { return w.By == n.By && w.At.After(n.At) })
}

func (c *Conversation) canWrite(ctx context.Context, login string) (can bool, err error) {
	can, known := c.writers[login]
	if !known {
		if can, err = c.hub.CanWrite(ctx, login); err == nil {
			c.writers[login] = can
		}
	}
	return can, err
}

// OurComment returns the comment that git pdca keeps up to date, or nil. An
// outsider's that bears our marker is not it, since they could rewrite it.
func (c *Conversation) OurComment(ctx context.Context) (*forge.Comment, error) {
	for _, comment := range c.comments {
		if !isOurs(comment) {
			continue
		}
		if comment.User.IsApp() {
			return &comment, nil
		}
		if can, err := c.canWrite(ctx, comment.User.Login); err != nil || can {
			return &comment, err
		}
	}
	return nil, nil
}
