package hosted

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/intake"
	"github.com/git-pdca/gh-pdca/internal/render"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// thread is one issue or pull request, with what was read of it.
type thread struct {
	verdict.Thread
	// all is every comment, ours too.
	all []forge.Comment
}

// readThread is the one reader of reviews and commands. For an issue, pr is nil.
func readThread(
	ctx context.Context, hub forge.Forge, rules config.GitHub, number int, pr *forge.Pull,
) (t thread, err error) {
	if pr != nil {
		t.Author, t.MergedAt = pr.User.Login, pr.MergedAt
		if t.Reviews, err = hub.Reviews(ctx, number); err != nil {
			return t, err
		}
	}
	if t.all, err = hub.Comments(ctx, number); err != nil {
		return t, err
	}
	t.Comments = slices.DeleteFunc(slices.Clone(t.all), bearsOurMarker)
	if err := t.forgetFalseEdits(ctx, hub); err != nil {
		return t, err
	}
	t.Permissions = map[string]verdict.Permission{}
	for _, login := range t.Speakers(rules) {
		if t.Permissions[login], err = permissionOf(ctx, hub, login); err != nil {
			return t, err
		}
	}
	if t.NeedsLineComments(rules) {
		t.LineComments, err = hub.ReviewComments(ctx, number)
	}
	return t, err
}

// forgetFalseEdits puts back the time of each command that only seems to have been edited.
func (t thread) forgetFalseEdits(ctx context.Context, hub forge.Forge) error {
	for i, comment := range t.Comments {
		if !comment.User.IsPerson() || len(intake.Commands(comment.Body)) == 0 {
			continue
		}
		edited, err := hub.WasEdited(ctx, comment)
		if err != nil {
			return err
		}
		if !edited {
			t.Comments[i].UpdatedAt = comment.CreatedAt
		}
	}
	return nil
}

func permissionOf(ctx context.Context, hub forge.Forge, login string) (verdict.Permission, error) {
	can, err := hub.CanWrite(ctx, login)
	switch {
	case errors.Is(err, forge.ErrForbidden):
		return verdict.Undisclosed, nil
	case err != nil:
		return verdict.Undisclosed, err
	case can:
		return verdict.CanWrite, nil
	}
	return verdict.CannotWrite, nil
}

func bearsOurMarker(comment forge.Comment) bool {
	return strings.HasPrefix(comment.Body, render.CommentMarker)
}

// OurComment returns the comment that git pdca keeps up to date, or nil. An
// outsider's that bears our marker is not it, since they could rewrite it.
// known are permissions that were read already, and may be nil.
func OurComment(
	ctx context.Context, hub forge.Forge, comments []forge.Comment, known map[string]verdict.Permission,
) (*forge.Comment, error) {
	for _, comment := range comments {
		if !bearsOurMarker(comment) {
			continue
		}
		if comment.User.IsApp() {
			return &comment, nil
		}
		can := known[comment.User.Login] == verdict.CanWrite
		if known[comment.User.Login] == verdict.Undisclosed {
			var err error
			if can, err = hub.CanWrite(ctx, comment.User.Login); err != nil {
				return nil, err
			}
		}
		if can {
			return &comment, nil
		}
	}
	return nil, nil
}
