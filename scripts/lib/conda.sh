# shellcheck shell=bash
# What Debian 12 lacks comes from conda-forge. Sourced, not run.

# conda_install PREFIX OVERRIDE PACKAGE...: OVERRIDE names the variable, if any, with which a user gives their own copy.
conda_install() {
  local prefix=$1 override=$2
  shift 2
  if ! command -v micromamba >/dev/null; then
    echo "$0: this needs $* from conda-forge, and micromamba is not on the PATH." >&2
    echo "Install micromamba${override:+, or set $override to a prefix that holds it}." >&2
    exit 1
  fi
  echo "Installing $* from conda-forge in $prefix" >&2
  micromamba create --yes --quiet --prefix "$prefix" -c conda-forge "$@" >&2
}
