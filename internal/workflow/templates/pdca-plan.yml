# Runs a plan on many runners: one job for each task that can start now. When
# they end it starts itself again, for as long as other tasks can start.
# Each job claims its task on this repository, so none is built twice.
name: pdca plan

on:
  workflow_dispatch:
    inputs:
      plan:
        description: The plan's slug
        required: true

permissions:
  contents: read

concurrency:
  group: pdca-plan-${{ inputs.plan }}

env:
  PLAN: ${{ inputs.plan }}

jobs:
  wave:
    runs-on: ubuntu-latest
    outputs:
      matrix: ${{ steps.ready.outputs.matrix }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: OWNER/REPO@REF
        with:
          mode: setup
      - id: ready
        run: |
          matrix=$(git pdca waves --plan "$PLAN" --matrix)
          echo "matrix=$matrix" >> "$GITHUB_OUTPUT"

  task:
    needs: wave
    if: fromJSON(needs.wave.outputs.matrix).include[0]
    runs-on: ubuntu-latest
    permissions:
      contents: write
      pull-requests: read
    strategy:
      fail-fast: false
      max-parallel: 8
      matrix: ${{ fromJSON(needs.wave.outputs.matrix) }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0
          persist-credentials: false
      # Install what the gates and the runners need here.
      - uses: OWNER/REPO@REF
        with:
          mode: setup
      - env:
          TASK: ${{ matrix.task }}
          # Git reads it from here. Builders and gates are not given it.
          GITHUB_TOKEN: ${{ github.token }}
          # Add your runner's key here.
        run: |
          git config user.name 'github-actions[bot]'
          git config user.email '41898282+github-actions[bot]@users.noreply.github.com'
          # shellcheck disable=SC2016
          git config credential.helper '!f() { echo username=x-access-token; echo "password=$GITHUB_TOKEN"; }; f'
          # 8 says that the task waits for its sign-off.
          git pdca run "$PLAN" --resume --task "$TASK" --strategy stack || [ $? = 8 ]

  again:
    needs: [wave, task]
    if: ${{ !cancelled() && needs.task.result != 'skipped' }}
    runs-on: ubuntu-latest
    permissions:
      actions: write
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: OWNER/REPO@REF
        with:
          mode: setup
      - env:
          BEFORE: ${{ needs.wave.outputs.matrix }}
          GH_TOKEN: ${{ github.token }}
        run: |
          now=$(git pdca waves --plan "$PLAN" --matrix)
          if [ "$now" != "$BEFORE" ] && [ "$now" != '{"include":[]}' ]; then
            gh workflow run pdca-plan.yml --ref "$GITHUB_REF_NAME" --raw-field "plan=$PLAN"
          fi
