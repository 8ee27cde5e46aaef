package gitstate

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// History is the commits that some heads have and one base lacks.
type History struct {
	repo    *Repo
	base    record.ObjectID
	parents map[record.ObjectID][]record.ObjectID
}

// Since reads the history of any number of heads with one git process.
func (r *Repo) Since(ctx context.Context, base record.ObjectID, heads ...record.ObjectID) (*History, error) {
	h := &History{repo: r, base: base, parents: map[record.ObjectID][]record.ObjectID{}}
	var request strings.Builder
	for _, head := range heads {
		if head != base {
			request.WriteString(string(head) + "\n")
		}
	}
	if request.Len() == 0 {
		return h, nil
	}
	request.WriteString("^" + string(base) + "\n")
	// A shallow clone's history changes as it is deepened.
	remember := len(heads) == 1 && !r.Shallow
	answer, known := r.memo.get(request.String())
	if !known || !remember {
		cmd := r.command("rev-list", "--parents", "--stdin")
		cmd.Stdin = strings.NewReader(request.String())
		out, err := run(ctx, cmd)
		if err != nil {
			return nil, err
		}
		if answer = string(out); remember {
			r.memo.put(request.String(), answer)
		}
	}
	for line := range strings.Lines(answer) {
		ids := objectIDs(strings.Fields(line))
		h.parents[ids[0]] = ids[1:]
	}
	return h, nil
}

// Range is the commits that one head has and its base lacks.
type Range struct {
	// Commits start at the head.
	Commits []record.ObjectID
	// MergeBases has one entry unless the histories are unrelated or criss-crossed.
	MergeBases []record.ObjectID
}

// Range returns the range of one of the heads. In a shallow clone that is cut
// off before it meets the base, it is an error.
func (h *History) Range(ctx context.Context, head record.ObjectID) (Range, error) {
	var span Range
	seen := map[record.ObjectID]bool{}
	for queue := []record.ObjectID{head}; len(queue) > 0; queue = queue[1:] {
		id := queue[0]
		parents, own := h.parents[id]
		switch {
		case seen[id]:
		case !own:
			span.MergeBases = append(span.MergeBases, id)
		case h.repo.Shallow && len(parents) == 0:
			return Range{}, errors.New("this shallow clone ends before the change's base; run git fetch --unshallow")
		default:
			span.Commits, queue = append(span.Commits, id), append(queue, parents...)
		}
		seen[id] = true
	}
	if len(span.MergeBases) < 2 {
		return span, nil
	}
	// Some of them may be ancestors of others.
	out, err := h.repo.git(ctx, "merge-base", "--all", string(h.base), string(head))
	span.MergeBases = objectIDs(lines(out))
	return span, err
}

// Between returns the range from base to head.
func (r *Repo) Between(ctx context.Context, base, head record.ObjectID) (Range, error) {
	h, err := r.Since(ctx, base, head)
	if err != nil {
		return Range{}, err
	}
	return h.Range(ctx, head)
}

// Touching lists the commits on tip's first-parent line that changed a path, oldest first.
func (r *Repo) Touching(ctx context.Context, tip record.ObjectID, file string) ([]record.ObjectID, error) {
	out, err := r.git(ctx, "rev-list", "--first-parent", string(tip), "--", file)
	ids := objectIDs(lines(out))
	slices.Reverse(ids)
	return ids, err
}

func objectIDs(names []string) []record.ObjectID {
	ids := make([]record.ObjectID, len(names))
	for i, name := range names {
		ids[i] = record.ObjectID(name)
	}
	return ids
}
