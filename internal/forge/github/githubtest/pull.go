package githubtest

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/forge/github"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// Pull is a pull request.
type Pull struct {
	*Issue

	from         *Repo
	branch, base string
	head         record.ObjectID
	pushed       time.Time
	// announced is the head of the last pull_request event.
	announced record.ObjectID
	// baseTip follows the base while the pull request is open.
	baseTip  record.ObjectID
	draft    bool
	reviews  []*review
	onDiff   []*diffComment
	shifts   forge.Shifts
	mergedBy string
	// group is its latest place in the merge queue.
	group *Group

	mergeCommit record.ObjectID
}

type review struct {
	comment
	state  forge.ReviewState
	commit record.ObjectID
}

// OpenPull opens a pull request. Head is "<branch>", or "<owner>:<branch>" for a fork.
func (r *Repo) OpenPull(login string, ask forge.NewPull) *Pull {
	defer r.hub.lock()()
	p, err := r.openPull(login, ask)
	r.hub.must(err)
	return p
}

func (r *Repo) openPull(login string, ask forge.NewPull) (*Pull, error) {
	p := &Pull{from: r, branch: ask.Head, base: ask.Base, draft: ask.Draft}
	if owner, branch, ok := strings.Cut(ask.Head, ":"); ok {
		p.from, p.branch = r.hub.repos[strings.ToLower(owner+"/"+r.short())], branch
	}
	hasHead := p.from != nil && p.from.tip("refs/heads/"+p.branch) != ""
	if ask.Title == "" || !hasHead || r.tip("refs/heads/"+p.base) == "" {
		return nil, refuse(422, "Validation Failed: the title, the head or the base is invalid")
	}
	for _, other := range r.pulls() {
		if other.closed.IsZero() && other.from == p.from && other.branch == p.branch && other.base == p.base {
			return nil, refuse(422, "Validation Failed: A pull request already exists for %s.", ask.Head)
		}
	}
	p.Issue = r.openIssue(login, ask.Title, ask.Body)
	p.pull = p
	return p, p.refresh()
}

// Pull returns a pull request, or nil.
func (r *Repo) Pull(number int) *Pull {
	if issue := r.Issue(number); issue != nil {
		return issue.pull
	}
	return nil
}

func (r *Repo) pulls() []*Pull {
	var pulls []*Pull
	for _, issue := range r.issues {
		if issue.pull != nil {
			pulls = append(pulls, issue.pull)
		}
	}
	return pulls
}

// refresh follows the head and the base. A head that reached the base another
// way counts as merged, whatever the rules.
func (p *Pull) refresh() error {
	head, base := p.from.tip("refs/heads/"+p.branch), p.repo.tip("refs/heads/"+p.base)
	if head == "" || base == "" {
		p.closed = p.repo.hub.stamp().at
		return nil
	}
	if head != p.head {
		p.head, p.pushed = head, p.repo.hub.stamp().at
		if _, err := git(p.repo.Dir, "fetch", p.from.Dir, "+"+string(head)+":"+github.PullRef(p.Number)); err != nil {
			return err
		}
	}
	if p.baseTip != "" && p.baseTip != base {
		if !p.repo.contains(base, p.baseTip) {
			p.shifts.Base = p.repo.hub.stamp().at
		} else if p.repo.contains(base, head) {
			p.closed, p.mergeCommit, p.mergedBy = p.repo.hub.stamp().at, base, p.repo.owner()
			return nil
		}
	}
	p.baseTip = base
	return nil
}

func (r *Repo) contains(tip, commit record.ObjectID) bool {
	_, err := git(r.Dir, "merge-base", "--is-ancestor", string(commit), string(tip))
	return err == nil
}

// updated is the time of the last thing that happened on the pull request.
func (p *Pull) updated() time.Time {
	times := []time.Time{p.stamp.at, p.pushed, p.closed, p.shifts.Description, p.shifts.Base}
	for _, c := range p.comments {
		times = append(times, c.edited)
	}
	for _, r := range p.reviews {
		times = append(times, r.at, r.edited)
	}
	return slices.MaxFunc(times, time.Time.Compare)
}

// Head returns the head commit.
func (p *Pull) Head() record.ObjectID {
	defer p.repo.hub.lock()()
	return p.head
}

// Verdict returns the latest pdca/loop status on the head.
func (p *Pull) Verdict() forge.Status {
	defer p.repo.hub.lock()()
	return p.repo.status(p.head, forge.LoopContext)
}

// State is "draft", "open", "closed" or "merged".
func (p *Pull) State() string {
	defer p.repo.hub.lock()()
	switch {
	case p.mergeCommit != "":
		return "merged"
	case !p.closed.IsZero():
		return "closed"
	case p.draft:
		return "draft"
	}
	return "open"
}

// Edit replaces the description.
func (p *Pull) Edit(body string) {
	defer p.repo.hub.lock()()
	p.edit(body)
}

func (p *Pull) edit(body string) { p.body, p.shifts.Description = body, p.repo.hub.stamp().at }

// Retarget changes the base.
func (p *Pull) Retarget(base string) {
	defer p.repo.hub.lock()()
	p.repo.hub.must(p.retarget(base))
}

func (p *Pull) retarget(base string) error {
	tip := p.repo.tip("refs/heads/" + base)
	if tip == "" {
		return refuse(422, "Validation Failed: Proposed base branch %q was not found", base)
	}
	p.base, p.baseTip, p.shifts.Base = base, tip, p.repo.hub.stamp().at
	return nil
}

// Review reviews the head. As on GitHub, an author can only comment, and
// Dismissed dismisses login's earlier reviews.
func (p *Pull) Review(login string, state forge.ReviewState, body string) {
	defer p.repo.hub.lock()()
	if login == p.author && state != "COMMENTED" {
		p.repo.hub.must(fmt.Errorf("%s cannot review their own pull request", login))
	}
	if state != forge.Dismissed {
		now := p.repo.hub.stamp()
		p.reviews = append(p.reviews, &review{
			comment: comment{stamp: now, edited: now.at, author: login, body: body},
			state:   state,
			commit:  p.head,
		})
		p.submitComments(login, now.id)
		return
	}
	for _, r := range p.reviews {
		if r.author == login {
			r.state, r.edited = state, p.repo.hub.stamp().at
		}
	}
}

// MoveReviews gives every review the head as its commit. GitHub does so after
// a push that leaves the patch as it was, such as "Update branch".
func (p *Pull) MoveReviews() {
	defer p.repo.hub.lock()()
	for _, r := range p.reviews {
		r.commit = p.head
	}
}
