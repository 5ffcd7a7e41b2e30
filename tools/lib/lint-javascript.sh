#!/usr/bin/env bash
# Lints the console's scripts. Debian 12's own ESLint is too old to parse them.
set -euo pipefail
# shellcheck source=tools/lib/setup.sh
source "$(dirname "$0")/setup.sh"

version=8.57.1
home=$build/eslint-$version
if [[ ! -x $home/node_modules/.bin/eslint ]]; then
  command -v npm >/dev/null || need_packages npm
  say "Installing ESLint $version into $home"
  npm install --prefix "$home" --loglevel=error --no-audit --no-fund --ignore-scripts \
    "eslint@$version" >&2
fi
say "eslint"
"$home/node_modules/.bin/eslint" --max-warnings 0 "$root/server/admin/console"
