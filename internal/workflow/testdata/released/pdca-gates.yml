# Runs a pull request's gates. This runs the pull request's code, so it gets no
# secret and a token that only reads. pdca.yml posts the verdict when it ends.
name: pdca gates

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

concurrency:
  group: pdca-gates-${{ github.event.pull_request.number || github.ref }}
  cancel-in-progress: ${{ github.event.action == 'synchronize' }}

jobs:
  gates:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          ref: ${{ github.event.pull_request.head.sha || github.sha }}
          persist-credentials: false
      # Install what the gates need here.
      - uses: OWNER/REPO@REF
        with:
          mode: gates
