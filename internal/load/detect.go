package load

import (
	"context"
	"fmt"
	"os"

	"github.com/git-pdca/gh-pdca/internal/detect"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// DetectInTree returns the projects in a tree, which may be "".
func DetectInTree(repo *gitstate.Repo, tree record.ObjectID) ([]detect.Project, error) {
	const executable record.Mode = "100755"
	listing := detect.Listing{
		Read: func(file string) ([]byte, error) { return repo.ReadFile(tree, file, record.MaxSize) },
	}
	err := repo.WalkAll([]record.ObjectID{tree}, func(_ int, file string, e gitstate.Entry) bool {
		if e.Mode == record.ModeFile || e.Mode == executable {
			listing.Files = append(listing.Files, detect.File{Path: file, Executable: e.Mode == executable})
		}
		return true
	})
	if err != nil {
		return nil, fmt.Errorf("list the commit's files: %w", err)
	}
	return detect.Find(listing)
}

// DetectInCheckout returns the projects that a commit of all of the checkout would have.
func DetectInCheckout(ctx context.Context, repo *gitstate.Repo) ([]detect.Project, error) {
	files, err := repo.UnignoredFiles(ctx)
	if err != nil {
		return nil, err
	}
	listing := detect.Listing{
		Read: func(file string) ([]byte, error) { return ReadLimited(repo.Path(file), record.MaxSize) },
	}
	for _, file := range files {
		info, err := os.Lstat(repo.Path(file))
		if err != nil {
			continue // It is tracked, and has been deleted.
		}
		if info.Mode().IsRegular() {
			listing.Files = append(listing.Files, detect.File{Path: file, Executable: info.Mode()&0o100 != 0})
		}
	}
	return detect.Find(listing)
}

// Ungated tells someone who signs off that the policy has no gates, and names the
// projects that therefore go untested. It returns "" if there are gates.
func (v *View) Ungated() (string, error) {
	if len(v.Snapshot.Config.Gates.Checks) > 0 {
		return "", nil
	}
	projects, err := DetectInTree(v.Loop.Repo, v.Loop.Branch.Tip.Tree)
	if err != nil {
		return "", err
	}
	if len(projects) == 0 {
		return record.FileConfig + " defines no gate; add your test command to it", nil
	}
	return fmt.Sprintf("%s defines no gate for %s; add your test command to it",
		record.FileConfig, phrase.List(detect.Manifests(projects))), nil
}

// AdviceFor returns the advice from this command's last run of a gate, or "".
func (v *View) AdviceFor(id record.GateID) string {
	var advice string
	for _, row := range v.Ran {
		if row.ID == id {
			advice = row.Advice
		}
	}
	return advice
}
