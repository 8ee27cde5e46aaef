package setup

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/detect"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// CommitPrefix returns the commits.prefix that fits the project's convention, or "" if it has none that we know.
func (s *Setup) CommitPrefix(ctx context.Context) (string, error) {
	var subjects []string
	if s.head.Tip.ID != "" {
		var err error
		// A first commit seldom follows a convention, and a merge has git's own words.
		subjects, err = s.Repo.Git.Lines(ctx, "rev-list", "--max-count=50", "--min-parents=1", "--max-parents=1",
			"--no-commit-header", "--format=%s", string(s.head.Tip.ID), "--")
		if err != nil {
			return "", fmt.Errorf("read recent subjects: %w", err)
		}
	}
	return detect.CommitPrefix(s.commitlintRules(), subjects), nil
}

// commitlintRules returns the text of commitlint's config, or "".
func (s *Setup) commitlintRules() string {
	for _, file := range detect.CommitlintFiles() {
		if rules, exists := s.readText(file); exists {
			return rules
		}
	}
	text, _ := s.readText("package.json")
	var manifest struct{ Commitlint json.RawMessage }
	_ = json.Unmarshal([]byte(text), &manifest) // One that is absent or broken has no rules.
	return string(manifest.Commitlint)
}

// convention returns how the user's pdca.toml words our commits.
func (s *Setup) convention() config.Commits {
	// A policy that cannot be read is reported by whatever needs it, and words nothing.
	data, _ := s.Read(record.FileConfig)
	parsed, err := config.Parse(data)
	if err != nil {
		return config.Commits{}
	}
	return parsed.Commits
}
