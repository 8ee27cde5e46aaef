package gates

import _ "embed" // For the script.

// DocsScript is a gate for a project to commit. Run as `sh SCRIPT PATHSPEC...`,
// it fails a change that touches a pathspec and not docs/design/architecture.md.
//
//go:embed docs-gate.sh
var DocsScript string
