package salvage

import (
	"context"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/proc"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/secret"
)

// Leak is a file into which, or into whose name, a builder wrote the value of a known secret.
type Leak struct {
	File string
	// Sources say where the values came from, and are safe to show.
	Sources []string
}

// maskSecrets replaces each edit that holds a known secret with one that has it masked, so that no ref leads to it.
func (s *Site) maskSecrets(ctx context.Context, repo *gitstate.Repo, edits record.Change) ([]Leak, error) {
	known, err := secret.FromFiles(os.DirFS(s.Checkout), s.Copy)
	if err != nil {
		return nil, err
	}
	known = slices.Concat(known, secret.FromEnv(os.Environ())).Distinctive()
	suspects, err := holdingAny(repo, edits, known)
	if err != nil {
		return nil, err
	}
	var leaks []Leak
	for _, f := range suspects {
		data, err := repo.Blob(f.New, math.MaxInt32)
		if err != nil {
			return nil, err
		}
		content := string(data)
		leaked, err := s.newTo(ctx, repo, known, f.Path+"\n"+content)
		if err != nil {
			return nil, err
		}
		if len(leaked) == 0 {
			continue
		}
		sources := leaked.Find(f.Path + "\n" + content)
		masked, err := repo.Git.Feed(ctx, leaked.MaskValues(content), "hash-object", "-w", "--stdin")
		if err != nil {
			return nil, err
		}
		f.Path, f.New = leaked.MaskValues(f.Path), record.ObjectID(strings.TrimSpace(masked))
		leaks = append(leaks, Leak{File: f.Path, Sources: sources})
	}
	return leaks, nil
}

// holdingAny returns the edits whose new content or name holds one of the values.
func holdingAny(repo *gitstate.Repo, edits record.Change, values secret.Set) ([]*record.FileChange, error) {
	if len(values) == 0 {
		return nil, nil
	}
	var (
		files, found []*record.FileChange
		blobs        []record.ObjectID
	)
	for i, f := range edits {
		if f.New != "" && f.NewMode != record.ModeSubmodule {
			files, blobs = append(files, &edits[i]), append(blobs, f.New)
		}
	}
	err := repo.Blobs(blobs, math.MaxInt32, func(i int, data []byte) {
		inName := files[i].Old == "" && len(values.Find(files[i].Path)) > 0
		if inName || len(values.Find(string(data))) > 0 {
			found = append(found, files[i])
		}
	})
	return found, err
}

// newTo returns the values that text holds and the site's commit does not. What is
// committed already, such as the default in an example file, is no secret.
func (s *Site) newTo(ctx context.Context, repo *gitstate.Repo, values secret.Set, text string) (secret.Set, error) {
	return values.Select(func(value string) (bool, error) {
		if !strings.Contains(text, value) {
			return false, nil
		}
		_, err := repo.Git.Feed(ctx, value, "grep", "--quiet", "--fixed-strings", "-f", "-", string(s.Commit))
		if proc.ExitCode(err) == 1 {
			return true, nil
		}
		return false, err
	})
}
