package action

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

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
func (j *job) openRepo(ctx context.Context) (closeRepo func() error, err error) {
	url := j.serverURL + "/" + j.repoName.String()
	if err := j.authorise(url); err != nil {
		return nil, fmt.Errorf("give git the token: %w", err)
	}
	if j.mode != modeVerdict && j.workspace != "" {
		if j.repo, err = openClone(ctx, j.workspace, url); err != nil {
			return nil, err
		}
		if j.repo != nil {
			return j.repo.Close, nil
		}
	}

	dir, err := os.MkdirTemp(j.tempDir, "pdca-")
	if err != nil {
		return nil, fmt.Errorf("make a directory for the clone: %w", err)
	}
	if err := gitstate.InitClone(ctx, dir, url); err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	if j.repo, err = gitstate.OpenDir(ctx, dir); err != nil {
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
	if err != nil {
		return nil, errors.Join(err, repo.Close())
	}
	if strings.TrimSuffix(origin, ".git") != url {
		return nil, repo.Close()
	}
	if !repo.Shallow {
		return repo, nil
	}
	// Its history is yet to be fetched, and of that we need no old file.
	if err := errors.Join(repo.MakePartial(ctx), repo.Close()); err != nil {
		return nil, err
	}
	return gitstate.OpenDir(ctx, dir)
}

// authorise gives our git processes the tokens and an identity. It uses the
// environment, which gates do not inherit, so that no file holds a token.
func (j *job) authorise(url string) error {
	return setGitConfig(slices.Concat(
		[]gitSetting{{"commit.gpgsign", "false"}, {"user.name", botName}, {"user.email", botEmail}},
		// In a job's container, the checkout belongs to another user.
		[]gitSetting{{"safe.directory", j.workspace}},
		// Git takes the setting with the longest address that matches.
		sendToken(j.serverURL+"/", j.ledgerToken),
		sendToken(url, j.token),
		sendToken(url+".git", j.token),
	))
}

type gitSetting struct{ key, value string }

// sendToken returns the settings that make git send a token to the addresses under url.
func sendToken(url, token string) []gitSetting {
	key := "http." + url + ".extraHeader"
	login := base64.StdEncoding.EncodeToString([]byte("x-access-token:" + token))
	// An empty value drops the header that a checkout left, which would be sent as well.
	return []gitSetting{{key, ""}, {key, "Authorization: Basic " + login}}
}

// setGitConfig adds settings to those that the environment gives git, and turns off its prompts.
func setGitConfig(added []gitSetting) error {
	count, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT")) // Unset is none.
	env := map[string]string{"GIT_CONFIG_COUNT": strconv.Itoa(count + len(added)), "GIT_TERMINAL_PROMPT": "0"}
	for i, s := range added {
		env[fmt.Sprint("GIT_CONFIG_KEY_", count+i)] = s.key
		env[fmt.Sprint("GIT_CONFIG_VALUE_", count+i)] = s.value
	}
	for name, value := range env {
		if err := os.Setenv(name, value); err != nil {
			return fmt.Errorf("set %s: %w", name, err)
		}
	}
	return nil
}
