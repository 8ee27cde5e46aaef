# One change on one branch. The position is the first node, from start, with a
# check that does not pass.
name: pdlc-pr-loop
start: planning

# These hold the loop wherever it stands.
holds:
  - check: intact
  - check: target
  - check: extensions

nodes:
  - id: planning
    state: UNPLANNED
    checks:
      - check: continued
      - check: unsplit
      - check: brief
      - check: rejection
      - check: replan
  - id: implementation
    state: PLANNED
    checks:
      - check: prerequisites
      - check: policies
      - check: attempt
  - id: verification
    state: BUILT
    checks:
      - check: rebuild
      - check: commit-only
      - check: gates
  - id: self-review
    state: BUILT
    checks:
      - check: self-review
  - id: critic-review
    state: BUILT
    checks:
      - {check: reviews, except: security}
  - id: security-review
    state: BUILT
    checks:
      - {check: reviews, role: security}
  - id: reviewer-briefing
    state: CHECKED
    checks:
      - check: summary
  - id: pr-approval
    state: AWAITING_SIGNOFF
    checks:
      - check: findings
      - check: accept
  - {id: complete, state: COMPLETE}
  - {id: archive, state: ITERATE_DO}
  - {id: escalated, state: BUILT}
  - {id: discontinued, state: DISCONTINUED}

edges:
  - {from: planning, on: pass, to: implementation}
  - {from: planning, on: rejected, to: archive}
  - {from: planning, on: discontinued, to: discontinued}
  - {from: implementation, on: pass, to: verification}
  - {from: implementation, on: no-change, to: reviewer-briefing}
  - {from: verification, on: pass, to: self-review}
  - {from: verification, on: rebuild, to: archive}
  - {from: verification, on: budget-spent, to: escalated}
  - {from: self-review, on: pass, to: critic-review}
  - {from: critic-review, on: pass, to: security-review}
  - {from: security-review, on: pass, to: reviewer-briefing}
  - {from: reviewer-briefing, on: pass, to: pr-approval}
  - {from: pr-approval, on: pass, to: complete}
