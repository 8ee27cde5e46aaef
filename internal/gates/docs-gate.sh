#!/bin/sh
# A gate that keeps the architecture document true: a change to any of the given
# git pathspecs, such as a layer boundary or a file format, must update it too.
#
#   cmd = "sh THIS-FILE 'specs/*' api/"
set -eu

design=docs/design/architecture.md
if [ $# -eq 0 ]; then
	echo "PDCA-UNVERIFIABLE: no paths to watch; name them in the gate's cmd"
	exit 77
fi

touched=$(git diff --name-only --no-renames "$PDCA_BASE" HEAD -- "$@")
updated=$(git diff --name-only --no-renames --diff-filter=d "$PDCA_BASE" HEAD -- "$design")
if [ -z "$touched" ]; then
	echo "PDCA-EVIDENCE: the change touches nothing that $design must follow"
elif [ -n "$updated" ]; then
	echo "PDCA-EVIDENCE: $design changes with the code"
else
	printf '%s\n' "$touched"
	printf 'PDCA-EVIDENCE: update %s, since the change touches %s\n' "$design" "$(printf '%s\n' "$touched" | head -n 1)"
	exit 1
fi
