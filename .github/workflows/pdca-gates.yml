# Runs a pull request's gates. This runs the pull request's code, so it gets no
# secret and a token that only reads. pdca.yml posts the verdict when it ends.
name: pdca gates
# pdca.yml reads the first word, to skip what cannot change the verdict.
run-name: "${{ github.event.review.state || github.event.action }}: ${{ github.event.pull_request.title || github.ref_name }}"

on:
  pull_request:
    types: [opened, synchronize, reopened, edited, closed]
  pull_request_review:
    types: [submitted, dismissed]
  merge_group:

permissions:
  actions: read
  checks: read
  contents: read
  pull-requests: read

jobs:
  gates:
    # A review or a close changes no content. Its run has no job, and only wakes pdca.yml.
    if: github.event_name != 'pull_request_review' && github.event.action != 'closed'
    runs-on: ubuntu-latest
    concurrency:
      group: pdca-gates-${{ github.event.pull_request.number || github.ref }}
      cancel-in-progress: ${{ github.event.action == 'synchronize' }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: ${{ github.event.pull_request.head.sha || github.sha }}
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - uses: ./
        with:
          mode: gates
