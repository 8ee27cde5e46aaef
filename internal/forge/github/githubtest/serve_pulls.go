package githubtest

import (
	"cmp"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/record"
)

func getPull(_ *request, p *Pull) (reply, error) { return p.json(), nil }

func listReviews(r *request, p *Pull) (reply, error) { return page(r, p.reviews, p.reviewJSON), nil }

func listDiffComments(r *request, p *Pull) (reply, error) {
	return page(r, p.onDiff, p.diffCommentJSON), nil
}

func listPulls(r *request) (reply, error) {
	head, state := r.URL.Query().Get("head"), cmp.Or(r.URL.Query().Get("state"), "open")
	pulls := slices.DeleteFunc(r.repo.pulls(), func(p *Pull) bool {
		otherHead := head != "" && head != p.from.owner()+":"+p.branch
		otherState := state != "all" && p.closed.IsZero() != (state == "open")
		otherBase := cmp.Or(r.URL.Query().Get("base"), p.base) != p.base
		return otherHead || otherState || otherBase
	})
	slices.Reverse(pulls)
	return page(r, pulls, func(p *Pull) object {
		o := p.json()
		delete(o, "merged_by")
		return o
	}), nil
}

func createPull(r *request) (reply, error) {
	var ask forge.NewPull
	if _, _, err := r.text(); err != nil {
		return nil, err
	}
	if err := r.decode(&ask); err != nil {
		return nil, err
	}
	p, err := r.repo.openPull(r.login, ask)
	if err != nil {
		return nil, err
	}
	return p.json(), nil
}

func editPull(r *request, p *Pull) (reply, error) {
	var edit forge.PullEdit
	if _, _, err := r.text(); err != nil {
		return nil, err
	}
	if err := r.decode(&edit); err != nil {
		return nil, err
	}
	if !r.mayTalk(p.Issue, "write", p.author) {
		return nil, errForbidden
	}
	if edit.Body != "" && edit.Body != p.body {
		p.edit(edit.Body)
	}
	if edit.Base != "" && edit.Base != p.base {
		if err := p.retarget(edit.Base); err != nil {
			return nil, err
		}
	}
	return p.json(), nil
}

func mergePull(r *request, p *Pull) (reply, error) {
	var in struct {
		SHA    record.ObjectID
		Method forge.MergeMethod `json:"merge_method"`
	}
	if err := r.decode(&in); err != nil {
		return nil, err
	}
	if in.SHA != "" && in.SHA != p.head {
		return nil, refuse(409, "Head branch was modified. Review and try the merge again.")
	}
	if err := p.merge(r.login, in.Method, false); err != nil {
		return nil, err
	}
	return object{"sha": p.mergeCommit, "merged": true, "message": "Pull Request successfully merged"}, nil
}
