# shellcheck shell=bash
# Checks all Java against Checkstyle's Google style. Run by tools/lint.
set -euo pipefail
# shellcheck source=tools/lib/setup.sh
source "$(dirname "$0")/setup.sh"
cd "$root"

need_packages checkstyle
say "checkstyle"
# That style only warns, and warnings do not change the exit code.
report=$(git ls-files --cached --others --exclude-standard '*.java' |
  xargs checkstyle -c /google_checks.xml)
if grep '^\[' <<<"$report"; then exit 1; fi
