package githubtest

import (
	"errors"
	"fmt"
	"os"

	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// Merge presses the merge button. The error is GitHub's refusal.
func (p *Pull) Merge(login string, method forge.MergeMethod) error {
	defer p.repo.hub.lock()()
	return p.merge(login, method, false)
}

// Bypass merges as an admin who overrides the rules.
func (p *Pull) Bypass(login string, method forge.MergeMethod) error {
	defer p.repo.hub.lock()()
	if p.repo.roles[login] != Admin || !p.repo.bypass && len(p.repo.required) > 0 {
		return refuse(403, "%s may not bypass the rules", login)
	}
	return p.merge(login, method, true)
}

func (p *Pull) mergeable(login string, bypass bool) error {
	switch {
	case login != Bot && !p.repo.roles[login].allows(Write):
		return refuse(403, "%s may not merge", login)
	case !p.closed.IsZero() || p.draft:
		return refuse(405, "Pull Request is closed or still a draft")
	case bypass || p.base != DefaultBranch:
		return nil
	}
	return p.repo.unmet(p.head)
}

func (p *Pull) merge(login string, method forge.MergeMethod, bypass bool) error {
	if err := p.mergeable(login, bypass); err != nil {
		return err
	}
	if p.repo.queue && p.base == DefaultBranch && !bypass {
		return refuse(405, "Changes must be made through the merge queue")
	}
	commit, err := p.combine(p.baseTip, method)
	if err != nil {
		return err
	}
	return p.land(login, commit)
}

// combine returns what the base's tip would be after a merge onto base.
func (p *Pull) combine(base record.ObjectID, method forge.MergeMethod) (record.ObjectID, error) {
	conflict := refuse(405, "Pull Request has merge conflicts")
	if method == forge.Rebase {
		tree := p.repo.hub.path("rebase")
		if _, err := git(p.repo.Dir, "worktree", "add", "--force", "--detach", tree, string(p.head)); err != nil {
			return "", err
		}
		if _, err := git(tree, "rebase", "--force-rebase", string(base)); err != nil {
			return "", errors.Join(conflict, os.RemoveAll(tree))
		}
		commit, err := git(tree, "rev-parse", "HEAD")
		return record.ObjectID(commit), errors.Join(err, os.RemoveAll(tree))
	}
	tree, err := git(p.repo.Dir, "merge-tree", "--write-tree", string(base), string(p.head))
	if err != nil {
		return "", conflict
	}
	args := []string{"commit-tree", tree, "-m", fmt.Sprintf("%s (#%d)", p.title, p.Number), "-p", string(base)}
	if method != forge.Squash {
		args = append(args, "-p", string(p.head))
	}
	commit, err := git(p.repo.Dir, args...)
	return record.ObjectID(commit), err
}

func (p *Pull) land(login string, commit record.ObjectID) error {
	if _, err := git(p.repo.Dir, "update-ref", "refs/heads/"+p.base, string(commit)); err != nil {
		return err
	}
	p.closed, p.mergeCommit, p.mergedBy = p.repo.hub.stamp().at, commit, login
	return p.repo.hub.pushed()
}

// UseQueue makes the default branch take merges only from a merge queue.
func (r *Repo) UseQueue() {
	defer r.hub.lock()()
	r.queue = true
}

// Group is a pull request's place in the merge queue.
type Group struct {
	// Branch is the queue's temporary branch, whose tip is Commit.
	Branch       string
	Commit, Base record.ObjectID

	pull  *Pull
	head  record.ObjectID
	login string
}

// Enqueue puts the pull request in the merge queue, behind another group or
// none. The error is GitHub's refusal.
func (p *Pull) Enqueue(login string, behind *Group) (*Group, error) {
	defer p.repo.hub.lock()()
	return p.enqueue(login, behind)
}

func (p *Pull) enqueue(login string, behind *Group) (*Group, error) {
	if err := p.mergeable(login, false); err != nil {
		return nil, err
	}
	g := &Group{Base: p.baseTip, pull: p, head: p.head, login: login}
	if behind != nil {
		g.Base = behind.Commit
	}
	g.Branch = fmt.Sprintf("gh-readonly-queue/%s/pr-%d-%s", p.base, p.Number, g.Base)
	var err error
	if g.Commit, err = p.combine(g.Base, forge.Squash); err != nil {
		return nil, err
	}
	p.group = g
	_, err = git(p.repo.Dir, "update-ref", "refs/heads/"+g.Branch, string(g.Commit))
	return g, err
}

// Group returns the pull request's place in the merge queue, or nil.
func (p *Pull) Group() *Group {
	defer p.repo.hub.lock()()
	return p.queued()
}

// queued is Group under the lock. A push takes a pull request out of the queue.
func (p *Pull) queued() *Group {
	if p.group == nil || p.group.head != p.head || !p.closed.IsZero() {
		return nil
	}
	return p.group
}

func (p *Pull) queryQueue() object {
	pull := object{"isMergeQueueEnabled": p.repo.queue && p.base == DefaultBranch, "isInMergeQueue": p.queued() != nil}
	return object{"data": object{"repository": object{"pullRequest": pull}}}
}

// enqueueAt answers the mutation enqueuePullRequest.
func (p *Pull) enqueueAt(login string, head record.ObjectID) object {
	if !p.repo.queue || head != p.head {
		return graphQLError("There is no merge queue, or the head has moved")
	}
	if _, err := p.enqueue(login, nil); err != nil {
		return graphQLError(err.Error())
	}
	return object{"data": object{}}
}

// Land merges the group if it is at the front and its required checks have passed.
func (g *Group) Land() error {
	r := g.pull.repo
	defer r.hub.lock()()
	if g.pull.baseTip != g.Base {
		return refuse(405, "The group is not at the front of the queue")
	}
	if err := r.unmet(g.Commit); err != nil {
		return err
	}
	if _, err := git(r.Dir, "update-ref", "-d", "refs/heads/"+g.Branch); err != nil {
		return err
	}
	return g.pull.land(g.login, g.Commit)
}
