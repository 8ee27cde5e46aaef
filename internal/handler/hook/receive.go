package hook

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/handler/audit"
	"github.com/git-pdca/gh-pdca/internal/output"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// PreReceive is the one hook of a server. It is not among All, which are a clone's.
const PreReceive Hook = "pre-receive"

// maxRefused is how many commits a refusal names.
const maxRefused = 10

// Receive answers pre-receive in a bare repository. input is git's lines of "<old id> <new id> <ref>".
// Any error makes git refuse the whole push. It only reads objects, so nothing that was pushed runs.
func Receive(ctx context.Context, repo *gitstate.Repo, input io.Reader) error {
	guarded, err := guardedRefs(ctx, repo)
	if err != nil {
		return err
	}
	lines := bufio.NewScanner(input)
	for lines.Scan() {
		// A ref's name may hold any white space but ASCII's.
		fields := strings.SplitN(lines.Text(), " ", 3)
		if len(fields) != 3 {
			return fault.Usagef("pre-receive reads git's list of refs on standard input, and %q is no line of it",
				lines.Text())
		}
		branch, ok := guarded[strings.ToLower(fields[2])]
		if !ok {
			continue
		}
		if err := judgeMove(ctx, repo, branch, objectOrNone(fields[0]), objectOrNone(fields[1])); err != nil {
			return err
		}
	}
	if err := lines.Err(); err != nil {
		return fmt.Errorf("read git's list of refs: %w", err)
	}
	return nil
}

// guardedRefs maps each ref through which a push can move the default branch to that branch's name.
// The keys are in lower case, since some file systems take Main for main.
func guardedRefs(ctx context.Context, repo *gitstate.Repo) (map[string]string, error) {
	guarded := map[string]string{}
	_, err := repo.FindBranch(repo.Branch, gitstate.Heads)
	if errors.Is(err, gitstate.ErrNotFound) {
		// HEAD is still git's guess, and the first push may bring the other usual name.
		guarded[gitstate.Heads+"main"], guarded[gitstate.Heads+"master"] = "main", "master"
	} else if err != nil {
		return nil, err
	}
	aliases, err := repo.Aliases(ctx, gitstate.Heads+repo.Branch)
	for _, ref := range append(aliases, gitstate.Heads+repo.Branch) {
		guarded[strings.ToLower(ref)] = repo.Branch
	}
	return guarded, err
}

// objectOrNone reads git's zeros as no object.
func objectOrNone(id string) record.ObjectID {
	if strings.Trim(id, "0") == "" {
		return ""
	}
	return record.ObjectID(id)
}

// judgeMove lets the default branch move only forward, and only by commits that pass an audit.
func judgeMove(ctx context.Context, repo *gitstate.Repo, branch string, from, to record.ObjectID) error {
	if to == "" {
		return fault.Heldf("%s is the default branch, and cannot be deleted", branch)
	}
	if from != "" {
		dropped, err := repo.Between(ctx, to, from)
		if err != nil {
			return err
		}
		if len(dropped.Commits) > 0 {
			return fault.Heldf("this push would drop %s from %s; pull, and undo a change with git pdca revert",
				from.Short(), branch)
		}
	}
	commits, err := audit.Push(ctx, repo, branch, from, to)
	if err != nil {
		return err
	}
	if err := audit.Err(commits); err != nil {
		return fault.Heldf("%s cannot take %v:\n%s\nPush a draft to another branch, and have its loop accepted.",
			branch, err, listRefused(commits))
	}
	return nil
}

// listRefused gives a line to each reason, since all the commits of one loop share theirs.
func listRefused(commits []output.Commit) string {
	var lines []string
	previous := ""
	for _, c := range commits {
		why := strings.TrimSpace(c.Loop.Short()+" is "+string(c.Standing)) + ": " + c.Reason
		if c.Standing.Passes() || why == previous {
			continue
		}
		if len(lines) == maxRefused {
			lines = append(lines, "  and more, which git pdca audit lists")
			break
		}
		lines, previous = append(lines, "  "+c.Commit.Short()+" "+why), why
	}
	return strings.Join(lines, "\n")
}
