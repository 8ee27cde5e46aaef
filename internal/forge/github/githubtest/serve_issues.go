package githubtest

import (
	"slices"
)

func getIssue(_ *request, i *Issue) (reply, error) { return i.json(), nil }

func listSubIssues(r *request, i *Issue) (reply, error) {
	return page(r, i.children, (*Issue).json), nil
}

func createIssue(r *request) (reply, error) {
	title, body, err := r.text()
	if err != nil {
		return nil, err
	}
	return r.repo.openIssue(r.login, title, body).json(), nil
}

func addSubIssue(r *request, parent *Issue) (reply, error) {
	var in struct {
		ID int64 `json:"sub_issue_id"`
	}
	if err := r.decode(&in); err != nil {
		return nil, err
	}
	for _, child := range r.repo.issues {
		if child.stamp.id == in.ID && !slices.Contains(parent.children, child) {
			parent.children = append(parent.children, child)
			return parent.json(), nil
		}
	}
	return nil, refuse(422, "Validation Failed: the sub-issue is unknown or a duplicate")
}

func listComments(r *request, i *Issue) (reply, error) {
	if !r.mayTalk(i, "read", r.login) {
		return nil, errForbidden
	}
	return page(r, i.comments, i.commentJSON), nil
}

func addComment(r *request, i *Issue) (reply, error) {
	_, body, err := r.text()
	if err != nil {
		return nil, err
	}
	if !r.mayTalk(i, "write", r.login) {
		return nil, errForbidden
	}
	return i.commentJSON(i.comment(r.login, body)), nil
}

func editComment(r *request) (reply, error) {
	for _, i := range r.repo.issues {
		for _, c := range i.comments {
			if c.id != int64(r.number("comment_id")) {
				continue
			}
			_, body, err := r.text()
			if err != nil {
				return nil, err
			}
			if !r.mayTalk(i, "write", c.author) {
				return nil, errForbidden
			}
			c.body, c.edited = body, i.repo.hub.stamp().at
			return i.commentJSON(c), nil
		}
	}
	return nil, errNotFound
}
