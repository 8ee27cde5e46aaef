# A feature: its documents, any number of PR loops, then verification across
# them. A node is required unless it says skippable.
name: pdlc-work-item-loop
start: phase-selection

holds:
  - check: intact
  - check: target

skip-sets:
  spec-chain: [brainstorming, requirements-definition, requirements-approval, design, test-planning, design-approval, tasks-breakdown]
  review-chain: [self-review, critic-review, evidence]

nodes:
  - id: phase-selection
    state: UNPLANNED
    checks: [{check: continued}, {check: selection}]
  - id: brainstorming
    state: UNPLANNED
    produces: brainstorm.md
    skippable: true
    optional: true
    checks: [{check: document}]
  - id: requirements-definition
    state: UNPLANNED
    produces: requirements.md
    skippable: true
    checks: [{check: document}, {check: revised, approval: requirements-approval}]
  - id: requirements-approval
    state: AWAITING_SIGNOFF
    skippable: true
    checks: [{check: approval}]
  - id: design
    state: UNPLANNED
    produces: design.md
    skippable: true
    checks: [{check: document}, {check: revised, approval: design-approval}]
  - id: test-planning
    state: UNPLANNED
    produces: testing-plan.md
    skippable: true
    checks: [{check: document}]
  - id: design-approval
    state: AWAITING_SIGNOFF
    skippable: true
    checks: [{check: approval}]
  - id: tasks-breakdown
    state: UNPLANNED
    produces: tasks.md
    skippable: true
    checks: [{check: document}]
  - id: implementation
    state: PLANNED
    checks: [{check: await-inner-loops}, {check: tasks}, {check: revised, approval: human-approval}]
  - id: verification
    state: BUILT
    checks: [{check: gates}]
  - id: self-review
    state: BUILT
    skippable: true
    checks: [{check: notes}]
  - id: critic-review
    state: BUILT
    skippable: true
    checks: [{check: reviews, except: security}]
  - id: security-review
    state: BUILT
    checks: [{check: reviews, role: security}]
  - id: evidence
    state: BUILT
    skippable: true
    checks: [{check: evidence}]
  - id: reviewer-briefing
    state: CHECKED
    checks: [{check: summary}]
  - id: human-approval
    state: AWAITING_SIGNOFF
    checks: [{check: findings}, {check: approval}]
  - {id: complete, state: COMPLETE}
  - {id: escalated, state: UNPLANNED}
  - {id: discontinued, state: DISCONTINUED}

edges:
  - {from: phase-selection, on: pass, to: brainstorming}
  - {from: phase-selection, on: discontinued, to: discontinued}
  - {from: brainstorming, on: pass, to: requirements-definition}
  - {from: brainstorming, on: budget-spent, to: escalated}
  - {from: requirements-definition, on: pass, to: requirements-approval}
  - {from: requirements-definition, on: budget-spent, to: escalated}
  - {from: requirements-approval, on: pass, to: design}
  - {from: design, on: pass, to: test-planning}
  - {from: design, on: budget-spent, to: escalated}
  - {from: test-planning, on: pass, to: design-approval}
  - {from: test-planning, on: budget-spent, to: escalated}
  - {from: design-approval, on: pass, to: tasks-breakdown}
  - {from: tasks-breakdown, on: pass, to: implementation}
  - {from: tasks-breakdown, on: budget-spent, to: escalated}
  - {from: implementation, on: pass, to: verification}
  - {from: verification, on: pass, to: self-review}
  - {from: self-review, on: pass, to: critic-review}
  - {from: self-review, on: budget-spent, to: escalated}
  - {from: critic-review, on: pass, to: security-review}
  - {from: security-review, on: pass, to: evidence}
  - {from: evidence, on: pass, to: reviewer-briefing}
  - {from: reviewer-briefing, on: pass, to: human-approval}
  - {from: human-approval, on: pass, to: complete}
