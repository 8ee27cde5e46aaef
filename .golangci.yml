version: "2"

run:
  allow-parallel-runners: true

linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
    - gocritic
    - misspell
    - nilerr
    - nolintlint
    - revive
    - thelper
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  settings:
    errcheck:
      # Output for people: a failed write has nowhere to be reported.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      # Calls go down only. docs/design/architecture.md explains the layers.
      rules:
        processes:
          files: [$all, "!$test", "!**/internal/proc/**"]
          deny:
            - {pkg: os/exec, desc: only internal/proc starts processes}
        github:
          files: ["**/internal/**", "!**/internal/cli/**", "!**/internal/action/**", "!**/internal/server/**", "!**/internal/forge/github/**", "!$test"]
          deny:
            - {pkg: github.com/git-pdca/gh-pdca/internal/forge/github, desc: only a front end chooses the forge}
        data:
          list-mode: lax
          files:
            - "**/internal/record/**"
            - "**/internal/replay/**"
            - "**/internal/hunk/**"
            - "**/internal/diff/**"
            - "**/internal/sheet/**"
            - "**/internal/gatefile/**"
            - "**/internal/agent/**"
            - "**/internal/config/**"
            - "**/internal/roles/**"
            - "**/internal/render/**"
            - "**/internal/intake/**"
            - "**/internal/fault/**"
            - "**/internal/phrase/**"
            - "**/internal/shell/**"
            - "**/internal/suggest/**"
            - "**/internal/detect/**"
            - "**/internal/exclude/**"
            - "**/internal/workflow/**"
            - "**/internal/buildinfo/**"
            - "**/internal/forge/*.go"
            - "!$test"
          allow:
            - github.com/git-pdca/gh-pdca/internal/record
            - github.com/git-pdca/gh-pdca/internal/agent
            - github.com/git-pdca/gh-pdca/internal/replay
            - github.com/git-pdca/gh-pdca/internal/hunk
            - github.com/git-pdca/gh-pdca/internal/diff
            - github.com/git-pdca/gh-pdca/internal/sheet
            - github.com/git-pdca/gh-pdca/internal/config
            - github.com/git-pdca/gh-pdca/internal/roles
            - github.com/git-pdca/gh-pdca/internal/render
            - github.com/git-pdca/gh-pdca/internal/intake
            - github.com/git-pdca/gh-pdca/internal/fault
            - github.com/git-pdca/gh-pdca/internal/phrase
            - github.com/git-pdca/gh-pdca/internal/shell
            - github.com/git-pdca/gh-pdca/internal/suggest
            - github.com/git-pdca/gh-pdca/internal/detect
            - github.com/git-pdca/gh-pdca/internal/buildinfo
            - github.com/git-pdca/gh-pdca/internal/forge$
          deny:
            - {pkg: github.com/git-pdca/gh-pdca/internal, desc: the data layer calls nothing above it}
            - {pkg: os$, desc: the data layer does no I/O}
        loopback:
          list-mode: lax
          files: ["**/internal/loopback/**", "!$test"]
          allow:
            - github.com/git-pdca/gh-pdca/internal/fault
          deny:
            - {pkg: github.com/git-pdca/gh-pdca/internal, desc: the listener knows nothing of what it serves}
        handover:
          files: ["**/internal/handover/**", "!$test"]
          deny:
            - {pkg: github.com/git-pdca/gh-pdca/internal/sign, desc: the page's server holds no key}
            - {pkg: github.com/git-pdca/gh-pdca/internal/drive, desc: the page's server commits nothing}
        terminal:
          list-mode: lax
          files: ["**/internal/terminal/**", "!$test"]
          allow:
            - github.com/git-pdca/gh-pdca/internal/diff
            - github.com/git-pdca/gh-pdca/internal/phrase
            - github.com/git-pdca/gh-pdca/internal/record
            - github.com/git-pdca/gh-pdca/internal/render
            - github.com/git-pdca/gh-pdca/internal/sheet
          deny:
            - {pkg: github.com/git-pdca/gh-pdca/internal, desc: the review on a terminal knows only its sheet}
        decisions:
          list-mode: lax
          files:
            - "**/internal/verdict/**"
            - "**/internal/policy/**"
            - "**/internal/output/**"
            - "!$test"
          allow:
            - github.com/git-pdca/gh-pdca/internal/config
            - github.com/git-pdca/gh-pdca/internal/fault
            - github.com/git-pdca/gh-pdca/internal/forge$
            - github.com/git-pdca/gh-pdca/internal/intake
            - github.com/git-pdca/gh-pdca/internal/phrase
            - github.com/git-pdca/gh-pdca/internal/policy
            - github.com/git-pdca/gh-pdca/internal/record
            - github.com/git-pdca/gh-pdca/internal/suggest
            - github.com/git-pdca/gh-pdca/internal/verdict
          deny:
            - {pkg: github.com/git-pdca/gh-pdca/internal, desc: decisions read only plain data}
            - {pkg: os$, desc: decisions do no I/O}
            - {pkg: net, desc: decisions do no I/O}
        effects:
          files:
            - "**/internal/gitstate/**"
            - "**/internal/ledger/**"
            - "**/internal/workspace/**"
            - "**/internal/gates/**"
            - "**/internal/runner/**"
            - "**/internal/salvage/**"
            - "**/internal/activity/**"
            - "**/internal/draft/**"
            - "**/internal/secret/**"
            - "**/internal/sign/**"
            - "**/internal/proc/**"
            - "**/internal/atomicfile/**"
            - "**/internal/forge/github/**"
            - "!$test"
          deny:
            - {pkg: github.com/git-pdca/gh-pdca/internal/verdict, desc: effects decide nothing}
            - {pkg: github.com/git-pdca/gh-pdca/internal/policy, desc: effects decide nothing}
            - {pkg: github.com/git-pdca/gh-pdca/internal/output, desc: effects decide nothing}
            - {pkg: github.com/git-pdca/gh-pdca/internal/load, desc: calls go down only}
            - {pkg: github.com/git-pdca/gh-pdca/internal/drive, desc: calls go down only}
            - {pkg: github.com/git-pdca/gh-pdca/internal/hosted, desc: calls go down only}
            - {pkg: github.com/git-pdca/gh-pdca/internal/survey, desc: calls go down only}
            - {pkg: github.com/git-pdca/gh-pdca/internal/history, desc: calls go down only}
            - {pkg: github.com/git-pdca/gh-pdca/internal/newloop, desc: calls go down only}
        load:
          files:
            - "**/internal/load/**"
            - "**/internal/hosted/**"
            - "**/internal/survey/**"
            - "**/internal/history/**"
            - "**/internal/newloop/**"
            - "!$test"
          deny:
            - {pkg: github.com/git-pdca/gh-pdca/internal/drive, desc: reading commits nothing}
        below-use-cases:
          files:
            - "**/internal/load/**"
            - "**/internal/drive/**"
            - "**/internal/hosted/**"
            - "**/internal/survey/**"
            - "**/internal/history/**"
            - "**/internal/newloop/**"
            - "**/internal/gitstate/**"
            - "**/internal/ledger/**"
            - "**/internal/workspace/**"
            - "**/internal/gates/**"
            - "**/internal/runner/**"
            - "**/internal/salvage/**"
            - "**/internal/activity/**"
            - "**/internal/draft/**"
            - "**/internal/secret/**"
            - "**/internal/sign/**"
            - "**/internal/proc/**"
            - "**/internal/atomicfile/**"
            - "**/internal/forge/github/**"
            - "!$test"
          deny:
            - {pkg: github.com/git-pdca/gh-pdca/internal/handler, desc: calls go down only}
            - {pkg: github.com/git-pdca/gh-pdca/internal/orchestrate, desc: calls go down only}
            - {pkg: github.com/git-pdca/gh-pdca/internal/act$, desc: calls go down only}
        below-front-ends:
          files:
            - "**/internal/handler/**"
            - "**/internal/orchestrate/**"
            - "**/internal/act/**"
            - "**/internal/load/**"
            - "**/internal/drive/**"
            - "**/internal/hosted/**"
            - "**/internal/survey/**"
            - "**/internal/history/**"
            - "**/internal/newloop/**"
            - "**/internal/gitstate/**"
            - "**/internal/ledger/**"
            - "**/internal/workspace/**"
            - "**/internal/gates/**"
            - "**/internal/runner/**"
            - "**/internal/salvage/**"
            - "**/internal/activity/**"
            - "**/internal/draft/**"
            - "**/internal/secret/**"
            - "**/internal/sign/**"
            - "**/internal/proc/**"
            - "**/internal/atomicfile/**"
            - "**/internal/forge/github/**"
            - "!$test"
          deny:
            - {pkg: github.com/git-pdca/gh-pdca/internal/cli, desc: calls go down only}
            - {pkg: github.com/git-pdca/gh-pdca/internal/action, desc: calls go down only}
            - {pkg: github.com/git-pdca/gh-pdca/internal/server, desc: calls go down only}
            - {pkg: github.com/git-pdca/gh-pdca/internal/report, desc: calls go down only}
            - {pkg: github.com/git-pdca/gh-pdca/internal/terminal, desc: calls go down only}
            - {pkg: github.com/git-pdca/gh-pdca/internal/handover, desc: calls go down only}
            - {pkg: github.com/git-pdca/gh-pdca/internal/sheetview, desc: calls go down only}
            - {pkg: github.com/git-pdca/gh-pdca/internal/loopback, desc: calls go down only}
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt, goimports, golines]
  settings:
    golines:
      max-len: 120
      tab-len: 4
      reformat-tags: false
    goimports:
      local-prefixes: [github.com/git-pdca/gh-pdca]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
