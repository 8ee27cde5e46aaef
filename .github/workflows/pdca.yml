# Posts the pdca/loop status. GitHub takes this file from the default branch and
# gives it a token that writes. Never check out or run a pull request's code here.
name: pdca

on:
  workflow_run:
    workflows: [pdca gates]
    # "requested" withdraws a green status at once after an edit or a review.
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
      # The default branch, which holds the Action. This is never the pull request's code.
      - uses: actions/checkout@v7
        with:
          ref: ${{ github.event.repository.default_branch }}
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
          cache: false # A job with a token that writes trusts no cache.
      - uses: ./
        with:
          mode: verdict
