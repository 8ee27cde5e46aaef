package driver

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/gates"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/intake"
	"github.com/git-pdca/gh-pdca/internal/ledger"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// Pull is the pull request that a Loop is seen through.
type Pull struct {
	*forge.Pull
	Hub forge.Forge
	// Described is set when the loop's brief is the description, and its bundle is on no branch.
	Described bool
	// Conversation and Notes are filled by Attest. Notes say which words decide nothing, and why.
	*Conversation
	Notes []string

	// judged is the head before any record commit of ours.
	judged record.ObjectID
	// noBrief says why the description of a change with no loop is no brief.
	noBrief error
}

// PullLoop is the id of the loop that a pull request begins.
func PullLoop(number int) record.LoopID { return record.LoopID(fmt.Sprintf("pr-%d", number)).PRLoop() }

// OpenPull fetches a pull request from origin and returns its loop, which has
// no ID if there is none. One that was merged is seen as it was just before.
// Nothing is checked out, and the handle cannot write until it is detached.
func OpenPull(ctx context.Context, repo *gitstate.Repo, hub forge.Forge, pr *forge.Pull, opts Options) (*Loop, error) {
	head, base, policy, err := fetchPull(ctx, repo, pr)
	if err != nil {
		return nil, err
	}
	before := policy
	if pr.Merged() && base.Name == policy.Name {
		before = base
	}
	open := func(policy gitstate.Branch) (*Loop, error) {
		p, err := openOn(repo, opts, head, base, policy)
		if err != nil {
			return nil, err
		}
		return p.onPull(ctx, hub, pr)
	}
	l, err := open(before)
	if err == nil || !pr.Merged() || fault.KindOf(err) != fault.Usage {
		return l, err
	}
	// A merge that repaired a broken policy is a force, and only the repaired one can name its loop.
	broken := err
	if l, err = open(policy); err == nil {
		l.problems = append(l.problems, broken.Error())
	}
	return l, err
}

func fetchPull(ctx context.Context, repo *gitstate.Repo, pr *forge.Pull) (head, base, policy gitstate.Branch, err error) {
	book, err := ledger.Open(repo)
	if err != nil {
		return head, base, policy, err
	}
	head.Name, base.Name = pr.Head.Branch, pr.Base.Branch
	// By id, so that a push after the API answered changes nothing.
	refspecs := []string{fmt.Sprintf("+%s:refs/pdca/pulls/%d", pr.Head.Commit, pr.Number), gitstate.Tracking(pr.DefaultBranch), book.Refspec()}
	switch {
	case pr.Merged():
		refspecs = append(refspecs, string(pr.MergeCommit), string(pr.Base.Commit))
	case !pr.Open():
		refspecs = append(refspecs, string(pr.Base.Commit)) // Its base may be gone.
	case base.Name != pr.DefaultBranch:
		refspecs = append(refspecs, gitstate.Tracking(base.Name))
	}
	if err := repo.FetchWhole(ctx, gitstate.OriginName, refspecs...); err != nil {
		return head, base, policy, err
	}
	var errs [3]error
	head.Tip, errs[0] = repo.Commit(pr.Head.Commit)
	policy, errs[1] = repo.FindBranch(pr.DefaultBranch, gitstate.Origin)
	if pr.Open() {
		base, errs[2] = repo.FindBranch(base.Name, gitstate.Origin)
	} else {
		base.Tip, errs[2] = lastBase(ctx, repo, pr)
	}
	return head, base, policy, errors.Join(errs[:]...)
}

// lastBase returns the tip that a pull request was merged onto or closed against.
func lastBase(ctx context.Context, repo *gitstate.Repo, pr *forge.Pull) (gitstate.Commit, error) {
	noted, err := repo.Commit(pr.Base.Commit)
	if err != nil || !pr.Merged() {
		return noted, err
	}
	span, err := repo.Between(ctx, noted.ID, pr.Head.Commit)
	if err != nil {
		return noted, err
	}
	// GitHub's note of the base can be old. A rebase is told by the messages that it keeps.
	unseen := map[string]int{}
	for _, id := range span.Commits {
		c, err := repo.Commit(id)
		if err != nil {
			return noted, err
		}
		unseen[c.Message]++
	}
	tip, err := repo.Commit(pr.MergeCommit)
	for first := true; err == nil && tip.ID != noted.ID && len(tip.Parents) > 0 && (first || unseen[tip.Message] > 0); first = false {
		unseen[tip.Message]--
		tip, err = repo.Commit(tip.Parents[0])
	}
	if err != nil {
		return noted, err
	}
	// If the commits reached the base by a push, this may be one of their descendants.
	if left, err := repo.Between(ctx, tip.ID, pr.Head.Commit); err != nil || len(left.Commits) == 0 {
		return noted, err
	}
	return tip, nil
}

// onPull returns the loop of the project's head as a pull request presents it.
func (p *Project) onPull(ctx context.Context, hub forge.Forge, pr *forge.Pull) (*Loop, error) {
	l, err := p.LoopOn(ctx, p.Head, p.Base)
	if err != nil {
		return nil, err
	}
	l.Pull = &Pull{Pull: pr, Hub: hub, judged: p.Head.Tip.ID}
	if l.ID != "" {
		return l, nil
	}
	if v, err := l.Load(ctx); err != nil || v.Status == verdict.Pass {
		return l, err
	}
	req := PullRequest(pr, "")
	files, brief, err := req.Bundle(p.Base.Name)
	l.Pull.noBrief = err
	if files == nil || !slices.ContainsFunc(describedFields, func(f record.Field) bool { return brief.Get(f) != "" }) {
		return l, nil
	}
	// Anyone can open a pull request from one of our branches, whose runs get secrets.
	if brief.Acceptance != "" && !pr.FromFork() {
		if can, err := hub.CanWrite(ctx, pr.User.Login); err != nil || !can {
			l.Pull.noBrief = fmt.Errorf("only someone with write permission may give %s, which is a command, for a branch of this repository", record.FieldAcceptance)
			return l, err
		}
	}
	for _, tree := range []record.ObjectID{p.Base.Tip.Tree, p.Head.Tip.Tree} {
		if spent, err := p.Has(tree, req.ID); err != nil || spent {
			l.Pull.noBrief = fmt.Errorf("the id %s is spent", req.ID)
			return l, err
		}
	}
	// The same pull request always gives the same bundle.
	if err := files.Put(record.FileGraphState, &record.GraphState{Loop: req.ID, Graph: record.PRLoop, Started: pr.CreatedAt}); err != nil {
		return nil, err
	}
	l.ID, l.Pull.Described, l.Branch.Ref = req.ID, true, pr.Ref
	l.detached = true
	_, err = l.Record(ctx, nil, "start", files)
	l.detached = false
	return l, err
}

// describedFields are those that a description must give. We fill in the rest.
var describedFields = []record.Field{record.FieldDefect, record.FieldSuccess, record.FieldScope}

// PullRequest describes the loop that begins on a pull request, with the
// description as its brief. Its work item is item, else any that the description names.
func PullRequest(pr *forge.Pull, item record.LoopID) StartRequest {
	// Browsers send CRLF, which a checkout would turn into another blob.
	text := strings.TrimRight(strings.ReplaceAll(pr.Body, "\r\n", "\n"), "\n") + "\n"
	if item == "" {
		brief, _ := intake.Brief([]byte(text), "") // Bundle says why it is no brief.
		item = workItem(brief, "")
	}
	id := PullLoop(pr.Number)
	if item != "" {
		id = item + "/" + id.Item()
	}
	return StartRequest{ID: id, Brief: []byte(text), BriefName: "the description"}
}

// withoutLoop applies what only a pull request can tell of a change with no loop.
func (v *View) withoutLoop() {
	pull := v.Loop.Pull
	if pull == nil || v.Status != verdict.Held {
		return
	}
	listed := slices.ContainsFunc(v.Loop.Config.Exempt.Authors, func(login string) bool {
		return strings.EqualFold(strings.TrimPrefix(login, "@"), pull.User.Login)
	})
	if listed && pull.judged == pull.Head.Commit && !verdict.TouchesJudge(v.Snapshot) {
		v.Verdict, v.Step = verdict.Verdict{Status: verdict.Pass, Reason: "the change is exempt by its author"}, verdict.Step{}
		return
	}
	if pull.noBrief != nil {
		v.Notes = append(v.Notes, pull.noBrief.Error())
	}
	v.Step.Assignment = fmt.Sprintf("Give %s in the pull request's description, or begin a loop on its branch.", verdict.List(describedFields))
}

// RowSource returns a row for each of a view's gates.
type RowSource func(*View) ([]gates.Row, error)

// ErrNoRows is what a RowSource returns while the gates have not run on this content.
var ErrNoRows = errors.New("the gates have not run on this content")

// Judge is Rerun for a caller that supplies the rows. Without them, the rows on
// the branch are only the author's claim, and the loop stands as if it had none.
func (l *Loop) Judge(ctx context.Context, rows RowSource) (*View, error) {
	v, err := l.Rerun(ctx, RunOptions{Rows: rows})
	if !errors.Is(err, ErrNoRows) {
		return v, err
	}
	if _, err = l.Record(ctx, nil, "drop the gates", record.Files{record.FileGates: nil}); err != nil {
		return nil, err
	}
	return l.Check(ctx)
}

// InQueue returns the loop's records on a merge queue's commit, for running its
// gates there. It is detached, and its position means nothing.
func (l *Loop) InQueue(ctx context.Context, branch string, commit record.ObjectID) (*View, error) {
	if err := l.Repo.Fetch(ctx, gitstate.OriginName, string(commit)); err != nil {
		return nil, err
	}
	span, err := l.Repo.Between(ctx, l.Onto.Tip.ID, commit)
	if err != nil {
		return nil, err
	}
	if len(span.MergeBases) != 1 {
		return nil, fault.Heldf("%s is not built on %s", branch, l.Onto.Name)
	}
	queued := &Loop{Project: l.Project, ID: l.ID, Pull: l.Pull, Branch: gitstate.Branch{Name: branch}, Onto: l.Onto, Target: l.Target, detached: true}
	var (
		errs   [3]error
		bundle gitstate.Entry
		edit   gitstate.Edit
	)
	queued.Branch.Tip, errs[0] = l.Repo.Commit(commit)
	queued.MergeBase, errs[1] = l.Repo.Commit(span.MergeBases[0])
	bundle, errs[2] = l.Repo.Lookup(l.Branch.Tip.Tree, l.Dir())
	if err := errors.Join(errs[:]...); err != nil {
		return nil, err
	}
	edit.Set(l.Dir(), bundle)
	if _, err := queued.recordEdit(ctx, nil, "start", &edit); err != nil {
		return nil, err
	}
	return queued.Load(ctx)
}
