# Sourced by every script. Sets $root, puts the pinned Bun first on PATH and installs the packages.
# shellcheck shell=bash

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
pinned_bun=$(sed -n 's/.*"packageManager": "bun@\(.*\)".*/\1/p' "$root/package.json")

is_pinned_bun() { [ "$("$1" --version 2>/dev/null)" = "$pinned_bun" ]; }

install_pinned_bun() {
  local folder="$root/.tools/bun" candidate
  echo "Installing Bun $pinned_bun into .tools/" >&2
  mkdir -p "$folder" "$root/.tools/bin"
  echo "{ \"private\": true, \"dependencies\": { \"bun\": \"$pinned_bun\" } }" >"$folder/package.json"
  if command -v npm >/dev/null; then
    (cd "$folder" && npm install --ignore-scripts --no-package-lock --silent)
  elif command -v bun >/dev/null; then
    (cd "$folder" && bun install --ignore-scripts --silent)
  else
    echo "error: building ultragit needs Bun, or Node.js with npm" >&2
    return 1
  fi
  # The builds for both C libraries may arrive; keep the one that runs here.
  for candidate in "$folder"/node_modules/@oven/*/bin/bun*; do
    if is_pinned_bun "$candidate"; then
      ln -sf "$candidate" "$root/.tools/bin/bun"
      return
    fi
  done
  echo "error: Bun $pinned_bun has no build that runs on this machine" >&2
  return 1
}

PATH="$root/.tools/bin:$PATH"
is_pinned_bun bun || install_pinned_bun >&2
hash -r

if ! cmp -s "$root/bun.lock" "$root/node_modules/.installed-lock"; then
  (cd "$root" && bun install --frozen-lockfile >&2)
  cp "$root/bun.lock" "$root/node_modules/.installed-lock"
fi
