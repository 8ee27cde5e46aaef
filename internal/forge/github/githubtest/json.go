package githubtest

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// object is a JSON object. The functions here give each resource every key that
// GitHub's description requires, with a filler where no test looks.
type object map[string]any

// objects is a JSON array of objects.
type objects []object

// reply is what a route answers: an object or objects.
type reply interface{ isReply() }

func (object) isReply()  {}
func (objects) isReply() {}

// with sets each of the space-separated keys to value.
func (o object) with(value any, keys string) object {
	for key := range strings.FieldsSeq(keys) {
		o[key] = value
	}
	return o
}

// resource adds an id, the addresses, and "<name>_url" for each name.
func (o object) resource(s stamp, address, names string) object {
	o["id"], o["node_id"], o["created_at"] = s.id, fmt.Sprint("node-", s.id), s.at
	if o["updated_at"] == nil {
		o["updated_at"] = s.at
	}
	for name := range strings.FieldsSeq(names) {
		o[name+"_url"] = address
	}
	return o.with(address, "url html_url")
}

func links(address, names string) object { return object{}.with(object{"href": address}, names) }

// orNull is null in JSON for a zero value.
func orNull[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}

func (h *Hub) userJSON(login string) object {
	kind := "User"
	if strings.HasSuffix(login, "[bot]") {
		kind = "Bot"
	}
	return object{"login": login, "type": kind, "site_admin": false, "gravatar_id": ""}.
		resource(stamp{id: 1}, h.URL+"/user", `avatar events followers following gists organizations
			received_events repos starred subscriptions`)
}

func (r *Repo) url() string { return r.hub.URL + "/" + r.Name }

func (r *Repo) json() object {
	return object{
		"name":           r.short(),
		"full_name":      r.Name,
		"owner":          r.hub.userJSON(r.owner()),
		"default_branch": DefaultBranch,
	}.
		with(false, "fork private archived disabled has_downloads has_issues has_projects has_wiki has_pages").
		with(0, "forks forks_count open_issues open_issues_count size stargazers_count watchers watchers_count").
		with(nil, "description homepage language mirror_url license pushed_at").
		resource(r.stamp, r.url(), `archive assignees blobs branches collaborators comments commits compare
			contents contributors deployments downloads events forks git_commits git_refs git_tags hooks
			issue_comment issue_events issues keys labels languages merges milestones notifications pulls
			releases stargazers statuses subscribers subscription tags teams trees clone git ssh svn`)
}

func (i *Issue) url() string {
	if i.pull != nil {
		return fmt.Sprintf("%s/pull/%d", i.repo.url(), i.Number)
	}
	return fmt.Sprintf("%s/issues/%d", i.repo.url(), i.Number)
}

func (i *Issue) json() object {
	o := object{
		"number": i.Number, "title": i.title, "body": orNull(i.body), "user": i.repo.hub.userJSON(i.author),
		"state": "open", "state_reason": orNull(i.reason), "closed_at": orNull(i.closed),
		"comments": len(i.comments), "labels": []object{}, "locked": false,
	}.with(nil, "assignee milestone").resource(i.stamp, i.url(), "comments events labels repository")
	if !i.closed.IsZero() {
		o["state"] = "closed"
	}
	if i.pull != nil {
		o["pull_request"] = object{}.with(i.url(), "url html_url diff_url patch_url")
	}
	return o
}

func (i *Issue) commentJSON(c *comment) object {
	return object{
		"body":               c.body,
		"user":               i.repo.hub.userJSON(c.author),
		"updated_at":         c.edited,
		"author_association": "NONE",
	}.
		resource(c.stamp, fmt.Sprintf("%s#comment-%d", i.url(), c.id), "issue pull_request")
}

func (p *Pull) json() object {
	side := func(r *Repo, branch string, sha record.ObjectID) object {
		return object{
			"label": r.owner() + ":" + branch,
			"ref":   branch,
			"sha":   sha,
			"repo":  r.json(),
			"user":  r.hub.userJSON(r.owner()),
		}
	}
	o := p.Issue.json().with(nil, "auto_merge mergeable merged_at merged_by merge_commit_sha").
		with(0, "additions deletions changed_files commits review_comments").
		with(false, "merged maintainer_can_modify").
		resource(p.stamp, p.url(), "commits diff issue patch review_comment review_comments statuses")
	delete(o, "pull_request")
	o["head"], o["base"] = side(p.from, p.branch, p.head), side(p.repo, p.base, p.baseTip)
	o["draft"], o["mergeable_state"], o["author_association"] = p.draft, "unknown", "NONE"
	o["_links"] = links(p.url(), "comments commits statuses html issue review_comments review_comment self")
	o["updated_at"] = p.updated()
	if p.mergeCommit != "" {
		o["merged"], o["merged_at"], o["merge_commit_sha"] = true, p.closed, p.mergeCommit
		o["merged_by"] = p.repo.hub.userJSON(p.mergedBy)
	}
	return o
}

func (p *Pull) reviewJSON(r *review) object {
	o := p.commentJSON(&r.comment)
	o["state"], o["commit_id"], o["submitted_at"] = r.state, r.commit, r.at
	o["_links"] = links(p.url(), "html pull_request")
	return o
}

func (r *Repo) statusJSON(s status) object {
	return object{
		"context": s.Context, "state": s.State, "description": orNull(s.Description), "target_url": orNull(s.TargetURL),
		"creator": r.hub.userJSON(s.by),
	}.resource(s.stamp, r.url(), "avatar")
}

// progress is what a run, its job and the job's check run share.
func (r *Repo) progress(run *run, names string) object {
	o := object{
		"name": run.Job, "status": "completed", "conclusion": orNull(run.Conclusion), "head_sha": run.Event.commit,
		"head_branch": run.Event.branch, "started_at": run.at, "completed_at": nil, "pull_requests": []object{},
	}.resource(run.stamp, fmt.Sprintf("%s/actions/runs/%d", r.url(), run.id), names)
	if run.Conclusion == "" {
		o["status"] = "in_progress"
	}
	return o
}

func (r *Repo) runJSON(run *run) object {
	o := r.progress(run, "jobs logs check_suite cancel rerun artifacts workflow").
		with(1, "run_number workflow_id")
	o["run_attempt"] = run.reruns + 1
	o["path"], o["event"], o["display_title"] = run.Workflow, run.Event.Name, cmp.Or(run.Title, run.Job)
	o["check_suite_node_id"] = run.suite()
	o["repository"], o["head_repository"] = r.json(), run.Event.from.json()
	o["head_commit"] = object{"id": run.Event.commit, "tree_id": run.Event.tree, "message": "", "timestamp": run.at}.
		with(nil, "author committer")
	return o
}

func (r *Repo) checkRunJSON(run *run) object {
	o := r.progress(run, "details").with(nil, "external_id check_suite app")
	o["output"] = object{"annotations_count": len(run.annotations()), "annotations_url": r.url()}.
		with(nil, "title summary text")
	return o
}
