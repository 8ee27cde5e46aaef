package action

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/driver"
	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
)

// The account that GitHub shows for a workflow's commits.
const (
	botName  = "github-actions[bot]"
	botEmail = "41898282+github-actions[bot]@users.noreply.github.com"
)

// openRepo opens the workspace, so that gates find what earlier steps
// installed. With none, and always for a verdict, it makes an empty clone,
// whose config and hooks no earlier step has touched.
func (j *job) openRepo(ctx context.Context) (done func() error, err error) {
	url := j.server + "/" + j.hub.Repo().String()
	if err := j.authorise(url); err != nil {
		return nil, err
	}
	if workspace := os.Getenv("GITHUB_WORKSPACE"); j.mode != modeVerdict && workspace != "" {
		if j.repo, err = openClone(ctx, workspace, url); err != nil {
			return nil, err
		} else if j.repo != nil {
			return j.repo.Close, nil
		}
	}
	dir, err := os.MkdirTemp(os.Getenv("RUNNER_TEMP"), "pdca-")
	if err != nil {
		return nil, err
	}
	if err = gitstate.InitClone(ctx, dir, url); err == nil {
		j.repo, err = gitstate.OpenDir(ctx, dir)
	}
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	return func() error {
		defer os.RemoveAll(dir) // A gate may leave files that only the runner can remove.
		return j.repo.Close()
	}, nil
}

// openClone returns nil unless dir is in a clone of url.
func openClone(ctx context.Context, dir, url string) (*gitstate.Repo, error) {
	repo, err := gitstate.OpenDir(ctx, dir)
	if fault.KindOf(err) == fault.Usage {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	origin, err := repo.RemoteURL(ctx, gitstate.OriginName)
	if err != nil || strings.TrimSuffix(origin, ".git") != url {
		return nil, errors.Join(err, repo.Close())
	}
	return repo, nil
}

// authorise gives our git processes the tokens and an identity. It uses the
// environment, which gates do not inherit, so that no file holds a token.
func (j *job) authorise(url string) error {
	token := j.log.input("token")
	settings := [][2]string{{"commit.gpgsign", "false"}, {"user.name", botName}, {"user.email", botEmail}}
	for _, scope := range [][2]string{{j.server + "/", cmp.Or(j.log.input("ledger-token"), token)}, {url, token}, {url + ".git", token}} {
		// An empty value drops the header that a checkout left, which would be sent as well.
		key, basic := "http."+scope[0]+".extraHeader", base64.StdEncoding.EncodeToString([]byte("x-access-token:"+scope[1]))
		settings = append(settings, [2]string{key, ""}, [2]string{key, "Authorization: Basic " + basic})
	}
	count, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT")) // Unset is none.
	errs := []error{os.Setenv("GIT_CONFIG_COUNT", strconv.Itoa(count+len(settings))), os.Setenv("GIT_TERMINAL_PROMPT", "0")}
	for i, s := range settings {
		errs = append(errs, os.Setenv(fmt.Sprint("GIT_CONFIG_KEY_", count+i), s[0]), os.Setenv(fmt.Sprint("GIT_CONFIG_VALUE_", count+i), s[1]))
	}
	return errors.Join(errs...)
}

// visit puts the loop's head in the checkout for its gates, and returns the way
// back. A checkout that an earlier step edited is left alone, and the gates get a worktree.
func (j *job) visit(ctx context.Context, l *driver.Loop) (back func() error, err error) {
	edits, err := j.repo.Edits(ctx)
	if err != nil || len(edits) > 0 {
		return func() error { return nil }, err
	}
	l.Head.Ref = l.Branch.Ref
	return j.repo.Visit(ctx, l.Branch.Tip.ID)
}
