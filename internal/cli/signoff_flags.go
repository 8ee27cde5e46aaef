package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/git-pdca/gh-pdca/internal/handler/decide"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/sheet"
)

// answerFlags are the flags of signoff that go with a decision.
type answerFlags struct {
	cmd             *cobra.Command
	reason, content string
	comments        []string
}

func (f *answerFlags) add(cmd *cobra.Command) {
	f.cmd = cmd
	flags := cmd.Flags()
	flags.StringVar(&f.reason, "reason", "", "`text` that says why; an accept needs none")
	flags.StringArrayVar(&f.comments, "comment", nil, "comment on a line, as `PATH:LINE:TEXT`; can be repeated")
	flags.StringVar(&f.content, "content", "", "decide only if the loop is still what this `seal` names")
}

// given reports whether the command line has something that would be lost without a decision.
func (f *answerFlags) given() bool {
	return f.reason != "" || len(f.comments) > 0 || f.cmd.Flags().Changed("content")
}

// answer returns what the flags say about a loop.
func (f *answerFlags) answer(v *load.View, token record.Token) (sheet.Answer, error) {
	answer := sheet.Answer{Content: v.Shown(), Token: token, Reason: f.reason}
	// An empty seal, as from an unset variable, must not turn the guard off.
	if f.cmd.Flags().Changed("content") {
		answer.Content = record.Seal(strings.ToLower(f.content))
	}
	dir, err := workingDir()
	if err != nil {
		return answer, err
	}
	for _, typed := range f.comments {
		comment, err := decide.ParseComment(v, dir, typed)
		if err != nil {
			return answer, err
		}
		answer.Comments = append(answer.Comments, comment)
	}
	return answer, nil
}

// workingDir is where the user stands, with links resolved as git resolves them in the checkout's path.
func workingDir() (string, error) {
	dir, err := os.Getwd()
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return "", fmt.Errorf("find the working directory: %w", err)
	}
	return dir, nil
}
