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
        data:
          list-mode: lax
          files: ["**/internal/record/**", "**/internal/agent/**", "**/internal/config/**", "**/internal/roles/**", "**/internal/render/**", "**/internal/intake/**", "**/internal/fault/**", "**/internal/suggest/**", "!$test"]
          allow:
            - github.com/git-pdca/gh-pdca/internal/agent
            - github.com/git-pdca/gh-pdca/internal/config
            - github.com/git-pdca/gh-pdca/internal/fault
            - github.com/git-pdca/gh-pdca/internal/intake
            - github.com/git-pdca/gh-pdca/internal/record
            - github.com/git-pdca/gh-pdca/internal/render
            - github.com/git-pdca/gh-pdca/internal/roles
            - github.com/git-pdca/gh-pdca/internal/suggest
          deny:
            - {pkg: github.com/git-pdca/gh-pdca/internal, desc: the data layer calls nothing above it}
            - {pkg: os$, desc: the data layer does no I/O}
        effects:
          files: ["**/internal/gitstate/**", "**/internal/gates/**", "**/internal/runner/**", "**/internal/forge/github/**", "**/internal/sign/**", "**/internal/proc/**", "!$test"]
          deny:
            - {pkg: github.com/git-pdca/gh-pdca/internal/verdict, desc: effects decide nothing}
            - {pkg: github.com/git-pdca/gh-pdca/internal/policy, desc: effects decide nothing}
            - {pkg: github.com/git-pdca/gh-pdca/internal/driver, desc: calls go down only}
        decisions:
          list-mode: lax
          files: ["**/internal/verdict/**", "**/internal/policy/**", "!$test"]
          allow:
            - github.com/git-pdca/gh-pdca/internal/config
            - github.com/git-pdca/gh-pdca/internal/fault
            - github.com/git-pdca/gh-pdca/internal/policy
            - github.com/git-pdca/gh-pdca/internal/record
            - github.com/git-pdca/gh-pdca/internal/suggest
          deny:
            - {pkg: github.com/git-pdca/gh-pdca/internal, desc: decisions read only records and config}
            - {pkg: os$, desc: decisions do no I/O}
            - {pkg: net, desc: decisions do no I/O}
        below-orchestration:
          files: ["**/internal/driver/**", "**/internal/gitstate/**", "**/internal/gates/**", "**/internal/runner/**", "**/internal/forge/github/**", "**/internal/sign/**", "**/internal/proc/**", "!$test"]
          deny:
            - {pkg: github.com/git-pdca/gh-pdca/internal/orchestrate, desc: calls go down only}
            - {pkg: github.com/git-pdca/gh-pdca/internal/act, desc: calls go down only}
            - {pkg: github.com/git-pdca/gh-pdca/internal/report, desc: calls go down only}
        below-front-ends:
          files: ["**/internal/**", "!**/internal/cli/**", "!**/internal/action/**", "!**/internal/server/**", "!$test"]
          deny:
            - {pkg: github.com/git-pdca/gh-pdca/internal/cli, desc: calls go down only}
            - {pkg: github.com/git-pdca/gh-pdca/internal/action, desc: calls go down only}
            - {pkg: github.com/git-pdca/gh-pdca/internal/server, desc: calls go down only}
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/git-pdca/gh-pdca]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
