# Posts the pdca/loop status. GitHub takes this file from the default branch and
# gives it a token that writes. Never check out or run a pull request's code here.
name: pdca

on:
  workflow_run:
    workflows: [pdca gates]
    # "requested" takes back a green status at once after an edit or a review.
    types: [requested, completed]
  issue_comment:
    types: [created, edited, deleted]

permissions: {}

jobs:
  verdict:
    if: >-
      github.event_name == 'workflow_run' ||
      github.event.issue.pull_request && github.event.comment.user.type == 'User' &&
      (contains(github.event.comment.body, '/pdca') || contains(github.event.changes.body.from, '/pdca'))
    runs-on: ubuntu-latest
    concurrency: pdca-${{ github.event.workflow_run.head_sha || github.event.issue.number }}
    permissions:
      actions: read
      checks: read
      contents: write # For the branch pdca/ledger.
      pull-requests: write
      statuses: write
    steps:
      - uses: OWNER/REPO@REF
        with:
          mode: verdict
