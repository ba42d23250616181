# shellcheck shell=bash disable=SC2034
# What the scripts share. Sourcing it moves to the repository's root.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cd "$root"
modules=(*/go.mod)
modules=("${modules[@]%/go.mod}")
prefix=$(sed -n 's|^module \(.*\)/mcpcore$|\1|p' mcpcore/go.mod)
main=$prefix/server/cmd/any-db-mcp
# Each engine's module is named after its build tag.
tags=(engine-*/go.mod)
tags=("${tags[@]%/go.mod}")
tags=("${tags[@]#engine-}")
targets=${TARGETS:-$(echo {linux,darwin,windows}_{amd64,arm64})}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

die() { echo "$(basename "$0"): $*" >&2; exit 1; }

step() { printf '\n== [%dm%02ds] %s\n' $((SECONDS / 60)) $((SECONDS % 60)) "$*"; }

# usage prints the comment at the top of the script.
usage() { sed -n '2,/^[^#]/s/^# \{0,1\}//p' "$root/.ci/$(basename "$0")" >&2; exit 2; }

check_module() { [ -f "$1/go.mod" ] || die "no module '$1': choose from ${modules[*]}"; }

# siblings prints the name and version of each module of this repository that a module requires.
siblings() { sed -En "s#^(require)?[[:space:]]+$prefix/([^ ]+) (v[^ ]+).*#\2 \3#p" "$1/go.mod"; }

# local_modfile writes $scratch/go.mod: a module's go.mod, with its siblings taken from this checkout.
local_modfile() {
  cp "$1/go.mod" "$scratch/"
  sed "\|^$prefix/|d" "$1/go.sum" >"$scratch/go.sum"
  local sibling
  for sibling in "${modules[@]}"; do
    [ "$sibling" = "$1" ] || go mod edit -replace "$prefix/$sibling=$root/$sibling" "$scratch/go.mod"
  done
}

# shows runs a command and checks that its output matches a pattern.
shows() {
  local pattern=$1 output
  shift
  output=$("$@") || die "$* failed: $output"
  grep -Eq -- "$pattern" <<<"$output" || die "$* printed no '$pattern' in: $output"
}

# build_server VERSION TARGET FOLDER builds the server as a release does, with the engines in TAGS or else all.
build_server() {
  CGO_ENABLED=0 GOOS=${2%_*} GOARCH=${2#*_} go -C server build -trimpath -tags "${TAGS:-}" \
    -ldflags "-s -w -X main.version=$1" -o "$3/" ./cmd/any-db-mcp
}

# node_platform prints a target as Node.js names it: windows_amd64 is win32-x64.
node_platform() { sed 's/windows/win32/; s/amd64/x64/; s/_/-/' <<<"$1"; }

# mcpb is the official tool for MCP bundles.
mcpb() { npx --yes @anthropic-ai/mcpb@2.1.2 "$@"; }

# serves_client PATTERN SQL COMMAND... starts a server on stdio and sends it a query, whose reply must match.
# It leaves the server running as the process $server, whose input is descriptor 3.
serves_client() {
  local pattern=$1 sql=$2 reply
  shift 2
  : >"$scratch/replies"
  exec 3> >(exec "$@" >"$scratch/replies")
  server=$!
  local hello='{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"check","version":"1"}}'
  printf '{"jsonrpc":"2.0",%s}\n' >&3 \
    '"id":1,"method":"initialize","params":'"$hello" \
    '"method":"notifications/initialized"' \
    '"id":2,"method":"tools/call","params":{"name":"query","arguments":{"sql":"'"$sql"'"}}'
  local deadline=$((SECONDS + 180))
  until reply=$(grep '"id":2' "$scratch/replies"); do
    if [ $SECONDS -gt $deadline ] || ! kill -0 $server 2>/dev/null; then die "$* did not answer"; fi
    sleep 0.2
  done
  shows "$pattern" echo "$reply"
}

# hang_up closes that server's input, after which it must end well.
hang_up() {
  exec 3>&-
  wait "$server" || die "the server ended with status $?"
}
