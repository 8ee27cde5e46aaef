name: git pdca
description: Rerun a pull request's gates, and post the pdca/loop status that blocks the merge until a person has accepted it.
branding: {icon: check-circle, color: green}

inputs:
  mode:
    description: >-
      "gates" runs the pull request's gates and needs only to read. "verdict" runs none of its code, and posts the status and the
      comment. "all" does both in one job, which cannot post for a fork. "setup" only puts git pdca on the PATH of later steps.
    default: all
  token:
    description: The token for the API and for git.
    default: ${{ github.token }}
  ledger-token:
    description: The token for the ledgers of the repositories in github.reports_to. By default, the same.
    default: ""
  commit:
    description: >-
      Where the records go: "ledger" (the branch pdca/ledger), "branch" (the pull request's own, for a token whose pushes start
      workflows) or "none".
    default: ledger
  gates-workflow:
    description: In mode "verdict", the only workflow whose gate results are believed.
    default: .github/workflows/pdca-gates.yml

outputs:
  verdict:
    description: The state of the pdca/loop status (success, pending, failure or error). Empty in mode "gates".
    value: ${{ steps.run.outputs.verdict }}
  loop:
    description: The loop's id. Empty for a change that has none.
    value: ${{ steps.run.outputs.loop }}
  state:
    description: The loop's state, such as AWAITING_SIGNOFF.
    value: ${{ steps.run.outputs.state }}
  node:
    description: The node that the loop stands at.
    value: ${{ steps.run.outputs.node }}
  open-findings:
    description: How many findings forbid an accept.
    value: ${{ steps.run.outputs.open-findings }}
  json:
    description: The object that `git pdca check --json` prints, on one line.
    value: ${{ steps.run.outputs.json }}

runs:
  using: composite
  steps:
    - id: install
      shell: bash
      env:
        PDCA_MODE: ${{ inputs.mode }}
        PDCA_REPOSITORY: ${{ github.action_repository }}
        PDCA_REF: ${{ github.action_ref }}
        PDCA_TOKEN: ${{ inputs.token }}
      run: bash "$GITHUB_ACTION_PATH/cmd/pdca-action/install.sh"
    # With no release, the program is built. It is saved before any gate has run.
    - id: cache
      if: steps.install.outputs.cache-key
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.install.outputs.program }}
        key: ${{ steps.install.outputs.cache-key }}
    - if: steps.install.outputs.cache-key && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      env:
        PDCA_PROGRAM: ${{ steps.install.outputs.program }}
        PDCA_SOURCE: ${{ steps.install.outputs.source }}
      run: bash "$PDCA_SOURCE/cmd/pdca-action/build.sh"
    - if: steps.install.outputs.cache-key && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.install.outputs.program }}
        key: ${{ steps.install.outputs.cache-key }}
    - id: run
      if: inputs.mode != 'setup'
      shell: bash
      env:
        PDCA_PROGRAM: ${{ steps.install.outputs.program }}
        INPUT_MODE: ${{ inputs.mode }}
        INPUT_TOKEN: ${{ inputs.token }}
        INPUT_LEDGER_TOKEN: ${{ inputs.ledger-token }}
        INPUT_COMMIT: ${{ inputs.commit }}
        INPUT_GATES_WORKFLOW: ${{ inputs.gates-workflow }}
      run: exec "$PDCA_PROGRAM"
