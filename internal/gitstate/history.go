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
	heads = slices.DeleteFunc(slices.Clone(heads), func(head record.ObjectID) bool { return head == base })
	if len(heads) == 0 {
		return h, nil
	}
	if len(heads) == 1 {
		r.extendHistory(base, heads[0], maxNewCommits)
	}
	answer, err := r.aboutHistory(ctx, since(base, heads...))
	if err != nil {
		return nil, err
	}
	for line := range strings.Lines(answer) {
		ids := objectIDs(strings.Fields(line))
		h.parents[ids[0]] = ids[1:]
	}
	return h, nil
}

// question asks git about commits that it names only by their ids.
type question struct{ args, stdin string }

func (q question) key() string { return q.args + "\n" + q.stdin }

func since(base record.ObjectID, heads ...record.ObjectID) question {
	var stdin strings.Builder
	for _, head := range heads {
		stdin.WriteString(string(head) + "\n")
	}
	return question{"rev-list --parents --stdin", stdin.String() + "^" + string(base) + "\n"}
}

func (r *Repo) aboutHistory(ctx context.Context, q question) (string, error) {
	// A shallow clone's history changes as it is deepened.
	remember := len(q.stdin) <= maxAnswer && !r.Shallow
	if answer, known := r.memo.get(q.key()); known && remember {
		return answer, nil
	}
	cmd := r.Command(strings.Fields(q.args)...)
	cmd.Stdin = strings.NewReader(q.stdin)
	out, err := Run(ctx, cmd)
	if err == nil && remember {
		r.memo.put(q.key(), string(out))
	}
	return string(out), err
}

// maxNewCommits is how many commits are quicker to read one by one than to ask git about.
const maxNewCommits = 4

// extendHistory saves the command after a commit a process. A commit that follows
// the base, or one that the base lacks, is one more that the base lacks.
// It returns the answer to since, which is "" if it does not know.
func (r *Repo) extendHistory(base, head record.ObjectID, budget int) string {
	key := since(base, head).key()
	if answer, known := r.memo.get(key); known || budget == 0 || r.Shallow {
		return answer
	}
	c, err := r.Resolve(string(head))
	if err != nil || c.ID != head || len(c.Parents) != 1 {
		return ""
	}
	answer := string(head) + " " + string(c.Parents[0]) + "\n"
	if c.Parents[0] != base {
		earlier := r.extendHistory(base, c.Parents[0], budget-1)
		if earlier == "" {
			return ""
		}
		answer += earlier
	}
	r.memo.put(key, answer)
	return answer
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
	span := h.walk(head)
	if h.repo.Shallow && slices.ContainsFunc(span.Commits, func(id record.ObjectID) bool { return len(h.parents[id]) == 0 }) {
		return Range{}, errors.New("this shallow clone ends before the change's base; run git fetch --unshallow")
	}
	if len(span.MergeBases) < 2 {
		return span, nil
	}
	// Some of them may be ancestors of others.
	out, err := h.repo.aboutHistory(ctx, question{args: "merge-base --all " + string(h.base) + " " + string(head)})
	span.MergeBases = objectIDs(strings.Fields(out))
	return span, err
}

// walk gives as merge bases all the base's commits that the head's own follow.
func (h *History) walk(head record.ObjectID) Range {
	var span Range
	seen := map[record.ObjectID]bool{}
	for queue := []record.ObjectID{head}; len(queue) > 0; queue = queue[1:] {
		id := queue[0]
		parents, own := h.parents[id]
		switch {
		case seen[id]:
		case own:
			span.Commits, queue = append(span.Commits, id), append(queue, parents...)
		default:
			span.MergeBases = append(span.MergeBases, id)
		}
		seen[id] = true
	}
	return span
}

// Changing returns the heads that have a directory in a state which they did
// not take from the base. It does not open the directory.
func (h *History) Changing(heads []Branch, dir string) ([]Branch, error) {
	var commits []record.ObjectID
	counts := make([]int, len(heads))
	for i, head := range heads {
		taken := h.walk(head.Tip.ID).MergeBases
		commits, counts[i] = append(commits, taken...), len(taken)
	}
	if err := h.repo.objects.fetch(commits); err != nil {
		return nil, err
	}
	trees, treeOf := make([]record.ObjectID, 0, len(heads)+len(commits)), map[record.ObjectID]record.ObjectID{}
	for _, head := range heads {
		trees = append(trees, head.Tip.Tree)
	}
	for _, id := range commits {
		if treeOf[id] == "" {
			c, err := h.repo.Commit(id)
			if err != nil {
				return nil, err
			}
			treeOf[id] = c.Tree
		}
		trees = append(trees, treeOf[id])
	}
	dirs, err := h.repo.subtrees(trees, dir)
	if err != nil {
		return nil, err
	}
	var changing []Branch
	taken := dirs[len(heads):]
	for i, head := range heads {
		if dirs[i] != "" && !slices.Contains(taken[:counts[i]], dirs[i]) {
			changing = append(changing, head)
		}
		taken = taken[counts[i]:]
	}
	return changing, nil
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
	out, err := r.Git(ctx, "rev-list", "--first-parent", string(tip), "--", file)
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
