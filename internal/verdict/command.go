package verdict

import (
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// Command returns a command line for this loop. The loop's name goes before the first flag,
// or in --loop for the commands whose arguments are findings or gates.
func (s *Snapshot) Command(words string) string {
	verb, _, _ := strings.Cut(words, " ")
	switch flag := strings.Index(words, " -"); {
	case s.Name == "":
	case verb == "clear" || verb == "gates":
		words += " --loop " + s.Name
	case flag < 0:
		words += " " + s.Name
	default:
		words = words[:flag] + " " + s.Name + words[flag:]
	}
	return s.Program + " " + words + s.Flags
}

// AtTerminal returns a suggested command as a person at a terminal should run it. An accept
// becomes the review, and a reason or a key that is still to be given is left for the command to ask.
func AtTerminal(command string) string {
	words := strings.Split(command, " ")
	if i := slices.Index(words, "--content"); i >= 0 && i == len(words)-2 && slices.Contains(words, "--accept") {
		words = slices.DeleteFunc(words[:i], func(word string) bool { return word == "--accept" })
	}
	if i := slices.Index(words, "--reason"); i >= 0 && i+1 < len(words) && record.IsPlaceholder(words[i+1]) {
		words = slices.Delete(words, i, i+2)
	}
	return strings.TrimSuffix(strings.Join(words, " "), " --key FILE")
}

// onBranch makes a git command act on a loop's branch, which elsewhere names if it is not checked out.
func onBranch(elsewhere, command string) string {
	if elsewhere == "" {
		return command
	}
	return "git switch " + phrase.ShellWord(elsewhere) + " && " + command
}

// pullCommand names the remote's branch, since ours need not track it.
func (s *Snapshot) pullCommand() string {
	remote, branch, _ := strings.Cut(s.Remote.Name, "/")
	return onBranch(s.Elsewhere, "git pull --no-rebase "+phrase.ShellWord(remote)+" "+phrase.ShellWord(branch))
}

// startTask returns a loop for one task of a work item, and the command that begins it.
// Both are empty if the task's id cannot name a loop.
func (s *Snapshot) startTask(task record.TaskID) (record.LoopID, string) {
	if task == "" {
		return "", ""
	}
	name := "t" + strings.TrimPrefix(strings.ToLower(strings.ReplaceAll(string(task), ".", "-")), "t")
	id, err := record.ParseLoopID(string(s.ID) + "/" + name)
	if err != nil {
		return "", ""
	}
	return id, s.Program + " start " + string(id) + " --tasks " + phrase.ShellWord(string(task)) + s.Flags
}

// beginAnew says how the commits that follow a landed loop get a loop of their own.
//
//	main---S             S is A1 and A2, squashed
//	    \
//	     A1---A2---B     LandedAt is A2, so only B is replayed on S
func (b Branch) beginAnew(s *Snapshot) (assignment, command string) {
	next, onto := s.Program+" next"+s.Flags, phrase.ShellWord(b.Onto)
	switch {
	case b.Onto == "":
		return "New work needs a loop of its own.", next
	case b.LandedAt == "":
		return "New work needs a loop of its own. Bring in " + b.Onto + ", and begin one.",
			"git merge " + onto + " && " + next
	}
	return "New work needs a loop of its own. Move the newer commits onto " + b.Onto + ", and begin one.",
		"git rebase --autostash --onto " + onto + " " + b.LandedAt.Short() + " && " + next
}
