# shellcheck shell=bash
# What these jobs share. scripts/test-packages runs each in a new Debian root, which has /dist and /package.
set -euo pipefail

apt_install() {
  DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends -o Dpkg::Use-Pty=0 "$@" >/dev/null
}

# expect STATUS PATTERN COMMAND...
expect() {
  local output status=0
  output=$("${@:3}" 2>&1) || status=$?
  if ((status != $1)) || ! grep -qE -- "$2" <<<"$output"; then
    printf '%s\nFAILED: %s ended with %s; expected %s and /%s/\n' "$output" "${*:3}" "$status" "$1" "$2" >&2
    exit 1
  fi
  echo "ok: ${*:3}"
}

# shellcheck disable=SC2034 # The jobs use it.
readonly finding='order\.cpp:7:.*\[twolane-non-domain-throw'

# Enters a project with that one finding, and writes its compilation database.
enter_shop() {
  cd /package/fixtures/shop
  echo "[{\"directory\": \"$PWD\", \"file\": \"order.cpp\", \"command\": \"g++ -std=c++20 -c order.cpp\"}]" \
    >compile_commands.json
}
