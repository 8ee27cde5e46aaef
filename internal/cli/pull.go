package cli

import (
	"context"
	"errors"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/handler/start"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/newloop"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// number is a flag that takes the number of an issue or a pull request, as in 12 or #12.
type number int

func (n *number) Type() string   { return "number" }
func (n *number) String() string { return strconv.Itoa(int(*n)) }

func (n *number) Set(s string) error {
	if value, err := strconv.ParseUint(strings.TrimPrefix(s, "#"), 10, 31); err == nil && value > 0 {
		*n = number(value)
		return nil
	}
	return errors.New("GitHub's numbers start at 1")
}

// startSource is the issue or the pull request that `start` begins from.
type startSource struct {
	issue, pull number
	// item is the name that was given beside --pr.
	item record.LoopID
}

func (s *startSource) flags(cmd *cobra.Command) {
	cmd.Flags().Var(&s.issue, "issue", "take the brief from this issue (the ID defaults to issue-N)")
	cmd.Flags().Var(&s.pull, "pr",
		"check out this pull request, and take the brief from its description (an ID names its work item)")
	cmd.MarkFlagsMutuallyExclusive("issue", "pr")
}

func (s *startSource) given() bool { return s.issue != 0 || s.pull != 0 }

func (s *startSource) args(cmd *cobra.Command, args []string) error {
	if s.given() {
		return cobra.MaximumNArgs(1)(cmd, args)
	}
	return cobra.ExactArgs(1)(cmd, args)
}

func (s *startSource) id(args []string) string {
	if len(args) == 0 {
		return string(newloop.IssueID(int(s.issue)))
	}
	s.item = record.LoopID(args[0])
	return args[0]
}

func (s *startSource) start(ctx context.Context, p *load.Project, req newloop.Request) (*load.View, error) {
	switch {
	case s.issue != 0:
		return start.Issue(ctx, p, int(s.issue), req)
	case s.pull == 0:
		return start.Loop(ctx, p, req)
	case s.item != "" && !s.item.IsItem():
		return nil, fault.Usagef(
			"a loop on pull request %d is named pr-%[1]d; give only its work item, or no ID",
			s.pull,
		)
	}
	return start.Pull(ctx, p, int(s.pull), s.item, req)
}
