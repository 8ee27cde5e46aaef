package gitstate

import "context"

// RemoteRefs is the prefix of every remote's branches.
const RemoteRefs = "refs/remotes/"

// RemoteTips lists each branch that was fetched from any remote, as its commit and its ref.
func (r *Repo) RemoteTips(ctx context.Context) ([]string, error) {
	return r.Git.Lines(ctx, "for-each-ref", "--format=%(objectname) %(refname)", RemoteRefs)
}
