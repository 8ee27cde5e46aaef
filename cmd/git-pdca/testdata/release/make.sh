#!/bin/sh
# This is how format-1.fast-import was made, with the first release on PATH, in an empty directory.
# $1 is the key that the script command "released" writes. The stream is never made again.
set -eu
pdca() { git pdca "$@" >&2 || [ $? = 8 ]; }
begin() { git switch -q main && pdca start "$@" --defect 'It is broken' --success 'It works' --scope 'This only'; }
commit() { echo "$2" >"$1" && git add -A && git commit -qm "Write $1"; }
ready() { begin "$1" && commit "${1#*/}.txt" fixed && pdca next; }
merge() { git switch -q main && git merge -q --no-ff --no-edit "$1" >&2 && git branch -qD "$1"; }

git init -q -b main
commit pdca.toml '[[gates.checks]]
id = "test"
cmd = "test ! -f waived.txt || { echo the device is offline; exit 1; }"'
pdca init --yes --key "$1"
pdca hooks install

# A work item with a selection, a skip, an approval, a landed loop and a released one.
begin login --item
pdca graph select
printf '# Login\n\n## Acceptance Criteria\n\nA password gives a session.\n\n## Security Considerations\n\nIt is hashed.\n' \
	>docs/specs/login/requirements.md
git add -A && git commit -qm 'Write the requirements'
pdca signoff --accept
pdca graph skip --node review-chain --reason 'It is small'
merge login-spec
ready login/store && pdca signoff --accept && merge login-store
ready login/page && git switch -q main && pdca next login
pdca signoff login/page --discontinue --reason 'Not needed'
pdca next login && pdca graph release login/page --reason 'Not needed'

ready landed && pdca signoff --accept && merge landed
ready forced && git switch -q main && git merge -q --no-ff --no-verify --no-edit forced >&2 && git branch -qD forced

# Open loops, at each stage.
begin planned
ready waiting
ready accepted && pdca signoff --accept
ready rejected && pdca signoff --iterate-do --reason 'Try again'
ready second && pdca signoff --iterate-do --reason 'Try again' && pdca next
commit second.txt better && pdca next && pdca signoff --accept
begin waived && commit waived.txt fixed && { pdca next || true; }
pdca clear test --reason 'It fails on main too' && pdca next && pdca signoff --accept

git switch -q main
git fast-export --all
