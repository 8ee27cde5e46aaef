//go:build unix

package main

import (
	"slices"

	"github.com/git-pdca/gh-pdca/internal/record"
)

const (
	pasteGate = "[[gates.checks]]\nid = 'test'\ncmd = '! grep -q bad a'\n"
	// pasteHelpers are for the scripts of a journey. pdca is silent, so that only the last command is read.
	pasteHelpers = `pdca() { git pdca "$@" >>../quiet 2>&1 </dev/null; }
put() { mkdir -p "$(dirname "$1")" && echo "$2" >"$1" && git add -A && git commit -qm "Edit $1"; }
begin() { pdca start "$@" --defect Broken --success Works --scope This; }
accepted() { begin fix; put a 1; pdca signoff --accept; }
origin() { git init -q --bare -b main ../origin && git remote add origin ../origin && git push -qu origin main; }
`
	manualReviews = "[roles.reviewer]\nrunner = 'manual'\n[roles.security]\nrunner = 'manual'\n"
	reviewed      = `echo "$REVIEW" >FILE`
	noFindings    = `echo '{"findings": []}' >FILE`

	planned  = "PLANNED implementation"
	built    = "BUILT verification"
	awaiting = "AWAITING_SIGNOFF pr-approval"
	complete = "COMPLETE complete"
	nextFix  = "gh pdca next fix"
)

var (
	accepting = []string{"Your decision", "accept", "Type yes", "yes"}
	check     = paste{at: built, next: nextFix}
	signOff   = paste{at: awaiting, next: "gh pdca signoff fix", dialogue: accepting}
	landIt    = paste{at: complete, next: "gh pdca land fix", says: "Landed on main"}
)

func journeys() []journey { return slices.Concat(loopJourneys(), branchJourneys(), itemJourneys()) }

// loopJourneys go through the nodes of a PR loop.
func loopJourneys() []journey {
	return []journey{
		{
			name:  "a forced loop",
			setup: "begin fix; put a 1; pdca next; pdca graph force --to complete --reason Urgent; gh pdca next",
			pastes: []paste{{
				at:       "AWAITING_SIGNOFF complete",
				next:     "gh pdca graph force fix --to pr-approval",
				dialogue: []string{"Why", "No hurry after all"},
			}, signOff},
			end: complete,
		},
		{
			name: "from a blank brief", policy: manualReviews, setup: "gh pdca start fix </dev/null",
			pastes: []paste{
				{
					told:  "Fill in",
					first: "printf '" + pasteBrief + "' >$B/brief.md",
					at:    "UNPLANNED planning",
					next:  nextFix,
				},
				{told: "and commit it", first: "put a bad", at: built, next: nextFix},
				{told: "Commit a fix", first: "put a 1; pdca gates", at: "BUILT self-review", next: nextFix},
				{told: "JSON", first: reviewed, at: "BUILT critic-review", next: "gh pdca complete fix --from FILE"},
				{
					told:  "JSON",
					first: noFindings,
					at:    "BUILT security-review",
					next:  "gh pdca complete fix --from FILE",
				},
				signOff,
				landIt,
			},
			end: complete,
		},
		{
			name:  "sent back",
			setup: `begin fix; put a 1; pdca next; gh pdca signoff --iterate-do --reason Again`,
			pastes: []paste{
				{at: "ITERATE_DO archive", next: nextFix},
				{told: "and commit it", first: "put a 2; pdca gates", at: "CHECKED reviewer-briefing", next: nextFix},
				{
					at: awaiting, next: "gh pdca signoff fix",
					dialogue: []string{"Your decision", "replan Wrong aim", "Type yes", "yes"},
				},
				{at: "ITERATE_PLAN archive", next: nextFix},
				{told: "Revise", first: "printf '" + pasteBrief + "' >$B/brief.md; echo 3 >a; git commit -qm 3 a",
					at: "UNPLANNED planning", next: nextFix},
			},
			end: awaiting,
		},
		{
			name: "an open finding", setup: "begin fix; put .github/workflows/ci.yml 'on: push'; gh pdca next",
			pastes: []paste{
				{at: awaiting, next: `gh pdca clear f-\w+ --loop fix`, dialogue: []string{"Why", "It is meant"}},
				signOff,
			},
			end: complete,
		},
		{
			name: "a stale accept", setup: "accepted; put a 2; git switch -q main; gh pdca status fix",
			pastes: []paste{check, signOff, landIt}, end: complete,
		},
		{
			name:   "a missing agent",
			policy: "[roles.reviewer]\nrunner = 'claude'",
			setup:  "begin fix; put a 1; gh pdca next",
			pastes: []paste{
				{at: "BUILT critic-review", next: nextFix + " --no-agents", prepares: true},
				{
					at: "BUILT critic-review", next: "gh pdca clear review:reviewer --loop fix",
					dialogue: []string{"Why", "I read it"},
				},
				signOff,
			},
			end: complete,
		},
		{
			name: "a builder that gives up", policy: "[roles.builder]\nrunner = 'command'\nargv = ['fake-runner']",
			setup: `mkdir ../roles; echo 'echo bad >>a' >../roles/builder.sh; begin fix; gh pdca next`,
			pastes: []paste{
				{
					first: `echo 'echo 1 >a' >../roles/builder.sh`, at: "BUILT escalated",
					next: "gh pdca signoff fix --iterate-do", dialogue: []string{"reason", "Write 1"},
				},
				{at: "ITERATE_DO archive", next: nextFix},
			},
			end: awaiting,
		},
		{
			name:  "a planned change",
			setup: "begin fix; gh pdca status",
			policy: "[roles.builder]\nrunner = 'command'\n" +
				"argv = ['fake-runner']",
			pastes: []paste{
				{first: `mkdir ../roles; echo 'echo 1 >a' >../roles/builder.sh`, at: planned, next: nextFix},
			},
			end: awaiting,
		},
		{
			name: "discontinued", setup: "begin fix; gh pdca signoff --discontinue --reason Needless",
			end: "DISCONTINUED discontinued",
		},
	}
}

const pasteBrief = `# Fix\n\n- **Slug:** fix\n- **Defect:** It is slow\n- **Success criterion:** It is quick\n` +
	`- **Scope:** All\n- **Repo + branch target:** main\n`

// branchJourneys go through what git can do to a loop's branch.
func branchJourneys() []journey {
	return []journey{
		{
			name: "no loop", setup: "origin; git switch -qc fix; put a 1; gh pdca check",
			pastes: []paste{
				{at: "nowhere", next: "gh pdca next"},
				signOff,
				{at: complete, next: "git push -u origin fix", prepares: true, look: "gh pdca status"},
				landIt,
			},
			end: complete,
		},
		{
			name: "from init",
			setup: "git reset -q --hard HEAD~1; git rm -q pdca.toml; git commit -qm bare; origin; " +
				"gh pdca init --yes --key ../key",
			pastes: []paste{
				{at: "nowhere", next: "git push origin main", prepares: true, look: "gh pdca init --yes --key ../key"},
				{
					told: "Commit a change on a new branch", first: "git switch -qc fix; put a 1",
					at: "nowhere", next: "gh pdca signoff", dialogue: accepting,
				},
			},
			end: complete,
		},
		{
			name:  "no signer yet",
			setup: "git rm -q .pdca/signers; git commit -qm none; origin; git switch -qc fix; put a 1; gh pdca next",
			pastes: []paste{
				{
					told: "lists no signer", at: awaiting, next: "git switch main && gh pdca init", prepares: true,
					first: "git config gpg.format ssh; git config user.signingKey $WORK/key",
				},
				{at: awaiting, next: "git push origin main", prepares: true, look: "gh pdca status fix"},
				signOff,
			},
			end: complete,
		},
		{
			name: "a conflict", setup: "accepted; git switch -q main; put a 2; gh pdca next fix",
			pastes: []paste{
				{
					told: "resolve the conflict", at: complete, next: "git switch fix && git merge main",
					look: "git rev-parse -q --verify MERGE_HEAD && put a 3; gh pdca status",
				},
				check, signOff, landIt,
			},
			end: complete,
		},
		{
			name:  "stacked",
			loop:  "upper",
			setup: "begin fix; put a 1; pdca next; begin upper --stacks-on fix; put b 1; pdca signoff --accept; gh pdca check",
			pastes: []paste{
				{at: complete, next: "gh pdca land upper", prepares: true},
				{at: complete, next: "gh pdca signoff fix", dialogue: accepting, prepares: true},
				{at: complete, next: "gh pdca land fix", prepares: true, look: "gh pdca status upper"},
				{at: complete, next: "gh pdca land upper"},
			},
			end: complete,
		},
		{
			name: "more commits after a squash",
			setup: "accepted; git switch -q main; git merge -q --squash fix; git commit -qm Squashed; git switch -q fix; " +
				"put a 2; gh pdca next",
			pastes: []paste{
				{at: complete, next: `git rebase --autostash --onto main \w+ && gh pdca next`},
				{at: awaiting, next: `gh pdca signoff fix\S*`, dialogue: accepting},
			},
			end: complete,
		},
		{
			name: "accepted by a colleague",
			setup: "origin; begin fix; put a 1; pdca next; git push -q origin fix; pdca signoff --accept; " +
				"git push -q origin fix; git reset -q --hard HEAD~1; git switch -q main; gh pdca next fix",
			pastes: []paste{
				{at: complete, next: "git switch fix && git pull --no-rebase origin fix", look: "gh pdca status"},
				landIt,
			},
			end: complete,
		},
	}
}

// itemJourneys go through the nodes of a work item.
func itemJourneys() []journey {
	const (
		next   = "gh pdca next login"
		review = "gh pdca complete login --from FILE"
		begin  = "pdca start login --item --defect Broken; "
	)
	write := func(node, name, more string) paste {
		text := "# Login\n"
		for _, h := range record.DocumentNamed(name).Headings {
			text += "## " + h.Title + "\nSome words.\n"
		}
		script := "printf '%s' '" + text + more + "' >docs/specs/login/" + name
		return paste{told: name, first: script, at: "UNPLANNED " + node, next: next}
	}
	approve := func(node string) paste {
		return paste{at: "AWAITING_SIGNOFF " + node, next: "gh pdca signoff login", dialogue: accepting}
	}
	return []journey{{
		name: "a work item", loop: "login", policy: manualReviews, setup: begin + "gh pdca status login",
		pastes: []paste{
			{at: "UNPLANNED phase-selection", next: "gh pdca graph select login"},
			write("requirements-definition", record.FileRequirements, ""),
			approve("requirements-approval"),
			write("design", record.FileDesign, ""),
			write("test-planning", record.FileTestingPlan, ""),
			approve("design-approval"),
			write("tasks-breakdown", record.FileTasks, "- [ ] 1. Build it\n"),
			{
				at: planned, next: "gh pdca start login/t1 --tasks 1", prepares: true,
				dialogue: []string{"Defect", "Broken", "Success", "Works", "Scope", "This"},
			},
			{
				first: "put a 1",
				at:    planned,
				next:  next + "/t1",
				look:  "git switch -q main; gh pdca status login | grep -q 'Next: gh pdca next login/t1' && gh pdca next login",
			},
			{at: planned, next: next + "/t1", prepares: true},
			{
				first:    reviewed,
				at:       planned,
				next:     "gh pdca complete login/t1 --from FILE",
				prepares: true,
				look:     noFindings + "; gh pdca complete login/t1 --from FILE",
			},
			{at: planned, next: "gh pdca signoff login/t1", dialogue: accepting, prepares: true},
			{at: planned, next: "gh pdca land login/t1"},
			{
				first: "echo 'All holds.' >FILE", at: "BUILT self-review",
				next: "gh pdca complete login --node self-review --from FILE",
			},
			{first: reviewed, at: "BUILT critic-review", next: review},
			{first: noFindings, at: "BUILT security-review", next: review},
			{
				told: "Commit the evidence", first: "rm FILE; put docs/specs/login/evidence/shot.txt Seen",
				at: "CHECKED reviewer-briefing", next: next,
			},
			approve("human-approval"),
		},
		end: complete,
	}, {
		name: "a work item with no documents", loop: "login",
		setup: begin + "gh pdca graph select --skip spec-chain,review-chain --reason Small",
		pastes: []paste{
			{at: built, next: next},
			approve("human-approval"),
			{at: complete, next: "gh pdca land login", says: "Landed on main"},
		},
		end: complete,
	}, {
		name: "a writer that gives up", loop: "login",
		policy: "[roles.writer]\nrunner = 'command'\nargv = ['fake-runner']\n[items]\nmax_drafts = 1",
		setup: `mkdir ../roles; printf %s '{"document": "# Ideas\nSome."}' >../roles/writer.json; ` + begin +
			"gh pdca graph select --brainstorm",
		pastes: []paste{
			{at: "UNPLANNED brainstorming", next: next},
			write("escalated", "brainstorm.md", ""),
			write("escalated", record.FileRequirements, ""),
		},
		end: "AWAITING_SIGNOFF requirements-approval",
	}, {
		name: "a discontinued work item", loop: "login",
		setup: begin + "gh pdca signoff login --discontinue --reason Needless", end: "DISCONTINUED discontinued",
	}}
}
