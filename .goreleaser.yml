# `goreleaser release --snapshot --clean` builds all of this into dist/ and publishes nothing.
version: 2
project_name: git-pdca

builds:
  - &build
    id: git-pdca
    binary: git-pdca
    main: ./cmd/git-pdca
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    mod_timestamp: "{{ .CommitTimestamp }}"
    # A release learns where it came from here, and nowhere else. A snapshot came from nowhere.
    ldflags:
      - -s -w
      - -X github.com/git-pdca/gh-pdca/internal/buildinfo.Version={{ if .IsSnapshot }}{{ .Version }}{{ else }}{{ .Tag }}{{ end }}
      - -X github.com/git-pdca/gh-pdca/internal/buildinfo.Repository={{ if not .IsSnapshot }}{{ .Env.GITHUB_REPOSITORY }}{{ end }}
      - -X github.com/git-pdca/gh-pdca/internal/buildinfo.Commit={{ .FullCommit }}
  - <<: *build
    id: pdca-action
    binary: pdca-action
    main: ./cmd/pdca-action

# gh installs the first asset whose name ends in <os>-<arch>, so only its own may end that way.
archives:
  - id: gh-extension
    ids: [git-pdca]
    formats: [binary]
    name_template: "gh-pdca_{{ .Os }}-{{ .Arch }}"
  - id: action
    ids: [pdca-action]
    formats: [binary]
    name_template: "pdca-action_{{ .Os }}_{{ .Arch }}"
  - id: archive
    ids: [git-pdca]
    formats: [tar.gz]
    format_overrides:
      - {goos: windows, formats: [zip]}
    name_template: "git-pdca_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    files:
      - LICENSE
      - {src: docs/git-pdca.1, dst: git-pdca.1}

checksum:
  name_template: checksums.txt

release:
  prerelease: auto
  header: This release reads and writes bundle format {{ .Env.BUNDLE_FORMAT }}.
