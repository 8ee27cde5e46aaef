package main

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/git-pdca/gh-pdca/internal/sign"
)

// model says, as simply as it can, whether a person has accepted the content.
// It knows content only as git's own diff prints it. The change and the target
// edit lines of one file, "shared", that lie apart, and of that it knows only the change's line.
type model struct {
	// signers are the keys that must all accept.
	signers           []string
	accepted          map[accept]bool
	cleared, rejected map[string]bool
}

type accept struct{ signer, content string }

func (m *model) acceptable(content string) bool {
	return strings.Contains(content, "\t") && !m.rejected[content] && !strings.Contains(content, "\tbroken") &&
		(m.cleared[content] || !strings.Contains(content, "\todd"))
}

func (m *model) mergeable(content string) bool {
	missing := func(signer string) bool { return !m.accepted[accept{signer, content}] }
	return m.acceptable(content) && !slices.ContainsFunc(m.signers, missing)
}

func TestCheckAgreesWithAModelOverRandomHistories(t *testing.T) {
	t.Parallel()
	const gates = "[[gates.checks]]\nid = 'test'\ncmd = 'test ! -e broken || exit 1; test ! -e odd || exit 77'\n"
	for _, signers := range [][]string{{"key"}, {"key", "second"}} {
		template := newSandbox(t, fmt.Sprintf("%s[approval]\ncount = %d\n", gates, len(signers)))
		if _, err := sign.Generate(filepath.Join(template.dir, "second"), "", ""); err != nil {
			t.Fatal(err)
		}
		template.sh("git pdca signers add ../second.pub --name second@example.com")
		template.sh(`printf 'ours 0\n\ntheirs 0\n' >shared && git add -A && git commit -qm shared`)
		template.sh("git pdca start fix --defect a --success b --scope c && echo 1 >a")
		template.sh(`printf 'ours 1\n\ntheirs 0\n' >shared && git commit -qam edit`)
		var passes atomic.Int64
		for seed := range uint64(2 * *soak) {
			t.Run(fmt.Sprintf("%d signers, seed %d", len(signers), seed), func(t *testing.T) {
				t.Parallel()
				r := rand.New(rand.NewPCG(seed, uint64(len(signers))))
				passes.Add(int64(walkAtRandom(template.fork(t), signers, r)))
			})
		}
		t.Cleanup(func() {
			if !t.Failed() && passes.Load() == 0 {
				t.Errorf("check never passed with %d signers, so the histories prove little", len(signers))
			}
		})
	}
}

// editShared returns the command that sets one side's line of the shared file.
func editShared(side, value string) string {
	return fmt.Sprintf("sed 's/^%s .*/%[1]s %s/' shared >../new && cp ../new shared", side, value)
}

// landAndAudit lands the branch on a target that has moved, by a merge or a squash and perhaps with one more edit.
// Audit must pass exactly if the content was mergeable and is what landed. The landing is then undone.
func landAndAudit(s *sandbox, mergeable bool, r *rand.Rand) {
	s.sh(
		"git tag -f before main && git switch -q main && " + editShared("theirs", "last") + " && git commit -qam moved",
	)
	defer s.sh("git reset -q --hard before && git switch -q fix")
	if code, _ := s.try("git merge -q --no-commit " + []string{"--squash", "--no-ff"}[r.IntN(2)] + " fix"); code != 0 {
		return
	}
	if r.IntN(3) == 0 {
		s.sh(editShared("ours", "unseen"))
		mergeable = false
	}
	code, out := s.try("git commit -q --no-verify -am landed && git pdca audit main~1..main")
	s.require(code <= 1 && (code == 0) == mergeable, "audit disagrees:\n"+out)
}

// walkAtRandom returns how often check passed.
func walkAtRandom(s *sandbox, signers []string, r *rand.Rand) (passes int) {
	m := &model{signers: signers, accepted: map[accept]bool{}, cleared: map[string]bool{}, rejected: map[string]bool{}}
	pick := func(options ...string) string { return options[r.IntN(len(options))] }
	content := func() string {
		return s.sh(
			`git diff --raw --no-abbrev --no-renames main...HEAD -- . ":!$B" ":!shared" && git rev-parse HEAD:$B/brief.md &&
			git diff -U0 main...HEAD -- shared | sed -n '/^[-+][a-z]/s/^/shared` + "\t" + `/p'`,
		)
	}
	decide := func(signer, args string) bool {
		s.try("git pdca next")
		code, _ := s.try("git pdca " + args + " --key ../" + signer)
		return code == 0
	}
	const (
		commit = " && git add -A && git commit -q --allow-empty -m edit"
		merge  = "git merge -q -X ours --no-edit main"
		rebase = "git reset -q --soft $(git merge-base main HEAD) && git commit -qm squashed && git rebase -q -X theirs main"
	)
	for step := range 25 {
		switch r.IntN(15) {
		case 12:
			s.sh(editShared("ours", pick("1", "2")) + commit)
		case 13, 14:
			s.sh(
				"git switch -q main && " + editShared(
					"theirs",
					fmt.Sprint(step+1),
				) + commit + " && git switch -q fix && " + pick(
					merge,
					rebase,
				),
			)
		case 0, 1:
			s.sh("echo " + pick("0", "1", "1", "2") + " >" + pick("a", "a", "b") + commit)
		case 2:
			s.sh(pick("touch odd", "touch odd", "touch broken", "rm -f odd broken", "rm -f broken") + commit)
		case 3:
			s.sh(
				"sed 's/Scope:\\*\\* ./Scope:** " + pick(
					"c",
					"d",
				) + "/' $B/brief.md >../brief && cp ../brief $B/brief.md" + commit,
			)
		case 4:
			s.sh(
				pick(
					"git commit -q --amend --allow-empty -m reworded",
					"git reset -q --soft $(git merge-base main HEAD) && git commit -qm squashed",
				),
			)
		case 5:
			s.sh(
				fmt.Sprintf("git switch -q main && echo main %d >%s%s && git switch -q fix && %s", step,
					pick("other", "other", "a"), commit, pick("true", merge, rebase)),
			)
		case 6:
			s.sh(
				pick(
					"echo '- Outcome: accept' >",
					"rm -f ",
				) + "$B/" + pick("SUMMARY.md", "summary.json", "attempt.json", "check-gates.json",
					"brief.json") + commit,
			)
		case 7:
			// A copy of an accept, at the end of the chain, counts for nothing and leaves none standing.
			script := `set -- $(grep -l '"accept"' $B/decisions/*) && test $# -gt 0 && cp $1 $B/decisions/$(printf %04d $(($(ls $B/decisions | wc -l) + 1)))-signoff-decision.json`
			if code, _ := s.try(script + commit); code == 0 {
				clear(m.accepted)
			}
		case 8:
			if now := content(); decide(pick(signers...), "clear --all") && strings.Contains(now, "\todd") &&
				!m.rejected[now] &&
				!strings.Contains(now, "\tbroken") {
				m.cleared[now] = true
			}
		case 9:
			if r.IntN(2) == 0 {
				s.require(decide(pick(signers...), "signoff --iterate-do --reason no"), "the rejection was refused")
				m.rejected[content()] = true
				clear(m.accepted)
			}
		default:
			now := content()
			for _, signer := range [][]string{signers, {pick(signers...)}}[r.IntN(2)] {
				took := decide(signer, "signoff --accept")
				s.require(took == m.acceptable(now), fmt.Sprint("signoff --accept succeeded: ", took))
				m.accepted[accept{signer, now}] = took
			}
		}
		conflicts, _ := s.try("git merge-tree --write-tree main HEAD")
		want := m.mergeable(content()) && conflicts == 0
		code, out := s.try("git pdca check")
		s.require(code != 0 || want, "check passed:\n"+out)
		if want {
			// Gates and records may be owed first. Nothing else may.
			code, out = s.try("git pdca next; git pdca check")
			s.require(code == 0, "check did not pass:\n"+out)
			passes++
		}
		if want || step%5 == 0 {
			landAndAudit(s, want, r)
		}
	}
	return passes
}
