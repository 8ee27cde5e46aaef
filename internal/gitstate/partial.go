package gitstate

import (
	"context"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// withoutBlobs is the config with which a clone fetches commits and trees, and each file only once it is read.
var withoutBlobs = map[string]string{
	"remote." + OriginName + ".promisor":           "true",
	"remote." + OriginName + ".partialclonefilter": "blob:none",
}

// MakePartial makes later fetches from origin leave out files until they are read.
// It takes effect once the repository is opened anew.
func (r Remotes) MakePartial(ctx context.Context) error {
	for key, value := range withoutBlobs {
		if err := r.settings.SetConfig(ctx, key, value); err != nil {
			return err
		}
	}
	return nil
}

// FetchBlobs gets files that a partial clone is about to read in one exchange with
// origin, where git would make one for each. In any other clone it does nothing.
func (r Remotes) FetchBlobs(ctx context.Context, ids []record.ObjectID) error {
	partial, err := r.settings.ConfigBool("remote." + OriginName + ".promisor")
	if err != nil {
		return err
	}
	if !partial || len(ids) == 0 {
		return nil
	}
	var wanted strings.Builder
	for _, id := range ids {
		wanted.WriteString(string(id) + "\n")
	}
	// This is the command with which git fetches a missing object itself.
	_, err = r.git.Feed(ctx, wanted.String(), "-c", "fetch.negotiationAlgorithm=noop", "fetch", "--quiet", "--no-tags",
		"--no-recurse-submodules", "--no-write-fetch-head", "--no-auto-gc", "--filter=blob:none", "--stdin", OriginName)
	return err
}
