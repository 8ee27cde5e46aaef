#!/usr/bin/env bash
# Installs pdca-action for action.yml, or git-pdca in mode "setup", at the output
# "program". A ref that is a release, or names the commit of one, gets its binary,
# checked against the release's checksums. For any other ref this sets the output
# "cache-key", and action.yml restores the program or runs build.sh.
set -euo pipefail

case "$RUNNER_OS" in
  macOS) os=darwin suffix= ;;
  Windows) os=windows suffix=.exe ;;
  *) os=linux suffix= ;;
esac
case "$RUNNER_ARCH" in
  X64) arch=amd64 ;;
  ARM64) arch=arm64 ;;
  *) arch=$RUNNER_ARCH ;;
esac
name=pdca-action asset=pdca-action_${os}_$arch$suffix
if [[ $PDCA_MODE == setup ]]; then
  name=git-pdca asset=gh-pdca_$os-$arch$suffix
fi
# The cache finds a file only under the path that it was saved from.
dir=$RUNNER_TEMP/$name.bin
program=$dir/$name$suffix
mkdir -p "$dir"
cd "$dir" # Out of the checkout, whose git config may hold a token of its own.
printf 'program=%s\nsource=%s\n' "$program" "$GITHUB_ACTION_PATH" >>"$GITHUB_OUTPUT"
if [[ $PDCA_MODE == setup ]]; then
  echo "$dir" >>"$GITHUB_PATH"
fi

full_tag='^v[0-9]+\.[0-9]+\.[0-9]+[-+.0-9A-Za-z]*$'

sha256() {
  if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi | cut -d ' ' -f 1
}

get() { curl --fail --silent --location --retry 2 --max-time 120 "$@"; }

# release_on SERVER prints the full tag of the commit that our ref names there, if it has one.
release_on() {
  if [[ $PDCA_REF =~ $full_tag ]]; then
    echo "$PDCA_REF"
    return
  fi
  # Git sends the token only to this workflow's own server.
  GIT_TERMINAL_PROMPT=0 GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0="http.$GITHUB_SERVER_URL/.extraHeader" \
    GIT_CONFIG_VALUE_0="Authorization: Basic $(printf 'x-access-token:%s' "$PDCA_TOKEN" | base64 | tr -d '\n')" \
    git ls-remote --tags "$1/$PDCA_REPOSITORY" 2>/dev/null |
    awk -v ref="$PDCA_REF" '
      # An annotated tag is listed twice, the second time with its commit.
      { sub("^refs/tags/", "", $2); sub(/\^[{][}]$/, "", $2); commit[$2] = $1 }
      END { for (tag in commit) if (commit[tag] == ref || commit[tag] == commit[ref]) print tag }' |
    grep -E "$full_tag" | sort | sed -n 1p
}

# from_web SERVER TAG FILE downloads a file of a public release.
from_web() { get --output "$3" "$1/$PDCA_REPOSITORY/releases/download/$2/$3"; }

# from_api SERVER TAG FILE downloads one that takes a login, as all do on a private Enterprise Server.
from_api() {
  local releases=$GITHUB_API_URL/repos/$PDCA_REPOSITORY/releases login="Authorization: Bearer $PDCA_TOKEN" id
  [[ $1 == "$GITHUB_SERVER_URL" ]] &&
    id=$(get --header @- "$releases/tags/$2" <<<"$login" |
      jq --exit-status --arg name "$3" '.assets[] | select(.name == $name) | .id' 2>/dev/null) &&
    get --header @- --header 'Accept: application/octet-stream' --output "$3" "$releases/assets/$id" <<<"$login"
}

servers=("$GITHUB_SERVER_URL")
# Another server may have taken the Action from github.com. A stranger can own the
# same name there, so it is believed only if the source says that this is its home.
if [[ $GITHUB_SERVER_URL != https://github.com ]] &&
  grep -qixF "module github.com/$PDCA_REPOSITORY" "$GITHUB_ACTION_PATH/go.mod"; then
  servers+=(https://github.com)
fi

for server in "${servers[@]}"; do
  [[ -n $PDCA_REF ]] || break # The Action is a directory of the checkout.
  tag=$(release_on "$server") || continue
  for download in from_web from_api; do
    "$download" "$server" "$tag" checksums.txt || continue
    # A server may answer with its login page, which lists no asset.
    sum=$(awk -v asset="$asset" '$2 == asset { print $1 }' checksums.txt)
    [[ -n $sum ]] || continue
    "$download" "$server" "$tag" "$asset" || continue
    if [[ $(sha256 <"$asset") != "$sum" ]]; then
      echo "::error::$asset does not match the checksums of release $tag"
      exit 3
    fi
    mv "$asset" "$program"
    chmod +x "$program"
    echo "Using the binary of release $tag"
    exit 0
  done
done

# A branch moves, so the key is the source itself.
cd "$GITHUB_ACTION_PATH"
source=$(find go.mod go.sum cmd internal -name testdata -prune -o -type f -print | LC_ALL=C sort)
digest=$({ echo "$source" && git hash-object --no-filters --stdin-paths <<<"$source"; } | sha256)
echo "cache-key=$name-$os-$arch-$digest" >>"$GITHUB_OUTPUT"
