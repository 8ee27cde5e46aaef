package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// model says, as simply as it can, whether a person has accepted the content.
// It knows content only as git's own diff prints it. The change and the target
// edit lines of one file, "shared", that lie apart, and of that it knows only the change's line.
type model struct {
	accepted, cleared, rejected map[string]bool
}

func (m *model) acceptable(content string) bool {
	return strings.Contains(content, "\t") && !m.rejected[content] && !strings.Contains(content, "\tbroken") &&
		(m.cleared[content] || !strings.Contains(content, "\todd"))
}

func (m *model) mergeable(content string) bool { return m.accepted[content] && m.acceptable(content) }

func TestCheckAgreesWithAModelOverRandomHistories(t *testing.T) {
	t.Parallel()
	template := newSandbox(t, "[[gates.checks]]\nid = 'test'\ncmd = 'test ! -e broken || exit 1; test ! -e odd || exit 77'\n")
	template.sh(`printf 'ours 0\n\ntheirs 0\n' >shared && git add shared && git commit -qm shared`)
	template.sh("git pdca start fix --defect a --success b --scope c && echo 1 >a && git commit -qam edit")
	template.sh(`printf 'ours 1\n\ntheirs 0\n' >shared && git commit -qam edit`)
	passes := 0
	for seed := range uint64(4 * *soak) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { passes += walkAtRandom(template.fork(t), rand.New(rand.NewPCG(seed, 1))) })
	}
	if !t.Failed() && passes == 0 {
		t.Error("check never passed, so the histories prove little")
	}
}

// walkAtRandom returns how often check passed.
func walkAtRandom(s *sandbox, r *rand.Rand) (passes int) {
	m := &model{accepted: map[string]bool{}, cleared: map[string]bool{}, rejected: map[string]bool{}}
	pick := func(options ...string) string { return options[r.IntN(len(options))] }
	content := func() string {
		return s.sh(`git diff --raw --no-abbrev --no-renames main...HEAD -- . ":!$B" ":!shared" && git rev-parse HEAD:$B/brief.md &&
			git diff -U0 main...HEAD -- shared | sed -n '/^[-+][a-z]/s/^/shared`+"\t"+`/p'`)
	}
	decide := func(args string) bool {
		s.try("git pdca next")
		code, _ := s.try("git pdca " + args + " --key ../key")
		return code == 0
	}
	const (
		commit = " && git add -A && git commit -q --allow-empty -m edit"
		merge  = "git merge -q -X ours --no-edit main"
		rebase = "git reset -q --soft $(git merge-base main HEAD) && git commit -qm squashed && git rebase -q -X theirs main"
	)
	editShared := func(side, value string) string {
		return fmt.Sprintf("sed 's/^%s .*/%[1]s %s/' shared >../new && cp ../new shared", side, value)
	}
	for step := range 25 {
		switch r.IntN(15) {
		case 12:
			s.sh(editShared("ours", pick("1", "2")) + commit)
		case 13, 14:
			s.sh("git switch -q main && " + editShared("theirs", fmt.Sprint(step+1)) + commit + " && git switch -q fix && " + pick(merge, rebase))
		case 0, 1:
			s.sh("echo " + pick("0", "1", "1", "2") + " >" + pick("a", "a", "b") + commit)
		case 2:
			s.sh(pick("touch odd", "touch odd", "touch broken", "rm -f odd broken", "rm -f broken") + commit)
		case 3:
			s.sh("sed 's/Scope:\\*\\* ./Scope:** " + pick("c", "d") + "/' $B/brief.md >../brief && cp ../brief $B/brief.md" + commit)
		case 4:
			s.sh(pick("git commit -q --amend --allow-empty -m reworded", "git reset -q --soft $(git merge-base main HEAD) && git commit -qm squashed"))
		case 5:
			s.sh(fmt.Sprintf("git switch -q main && echo main %d >%s%s && git switch -q fix && %s", step, pick("other", "other", "a"), commit,
				pick("true", merge, rebase)))
		case 6:
			s.sh(pick("echo '- Outcome: accept' >", "rm -f ") + "$B/" + pick("SUMMARY.md", "summary.json", "attempt.json", "check-gates.json", "brief.json") + commit)
		case 7:
			// A copy of an accept, at the end of the chain, counts for nothing and leaves none standing.
			script := `set -- $(grep -l '"accept"' $B/decisions/*) && test $# -gt 0 && cp $1 $B/decisions/$(printf %04d $(($(ls $B/decisions | wc -l) + 1)))-signoff-decision.json`
			if code, _ := s.try(script + commit); code == 0 {
				clear(m.accepted)
			}
		case 8:
			if now := content(); decide("clear --all") && strings.Contains(now, "\todd") && !m.rejected[now] && !strings.Contains(now, "\tbroken") {
				m.cleared[now] = true
			}
		case 9:
			if r.IntN(2) == 0 {
				s.require(decide("signoff --iterate-do --reason no"), "the rejection was refused")
				m.rejected[content()] = true
				clear(m.accepted)
			}
		default:
			now := content()
			m.accepted[now] = decide("signoff --accept")
			s.require(m.accepted[now] == m.acceptable(now), fmt.Sprint("signoff --accept succeeded: ", m.accepted[now]))
		}
		want := m.mergeable(content())
		code, out := s.try("git pdca check")
		s.require(code != 0 || want, "check passed:\n"+out)
		if want {
			// Gates and records may be owed first. Nothing else may.
			code, out = s.try("git pdca next; git pdca check")
			s.require(code == 0, "check did not pass:\n"+out)
			passes++
		}
	}
	return passes
}
