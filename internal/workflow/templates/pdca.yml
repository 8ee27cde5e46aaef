# Posts the pdca/loop status. GitHub takes this file from the default branch and
# gives it a token that writes. Never check out or run a pull request's code here.
name: pdca

on: # zizmor: ignore[dangerous-triggers] No code of a pull request runs here.
  workflow_run:
    workflows: [pdca gates]
    # "requested" takes back a green status at once after an edit, and tells of a held run.
    types: [requested, completed]
  issue_comment:
    types: [created, edited, deleted]

permissions: {}

jobs:
  verdict:
    # No job starts for a review that only comments, for the start of a run
    # that cannot undo a green status, or for a comment with no command.
    if: >-
      github.event_name == 'workflow_run' &&
      !startsWith(github.event.workflow_run.display_title, 'commented:') &&
      (github.event.workflow_run.conclusion ||
      github.event.workflow_run.event == 'pull_request' &&
      !startsWith(github.event.workflow_run.display_title, 'synchronize:') &&
      !startsWith(github.event.workflow_run.display_title, 'closed:')) ||
      github.event.issue.pull_request && github.event.comment.user.type == 'User' &&
      (contains(github.event.comment.body, '/pdca') || contains(github.event.changes.body.from, '/pdca'))
    runs-on: ubuntu-latest
    concurrency: pdca-${{ github.event.workflow_run.head_sha || github.event.issue.number }}
    permissions:
      actions: write # For /pdca recheck, which reruns the gates.
      checks: read
      contents: write # For the branch pdca/ledger.
      issues: read # For the ticket of a work item.
      pull-requests: write
      statuses: write
    steps:
      - uses: OWNER/REPO@REF
        with:
          mode: verdict
