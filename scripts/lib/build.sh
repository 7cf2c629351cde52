# shellcheck shell=bash
# How the project's scripts configure, build and test. Sourced, not run.

checkout=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
build_root=$(realpath -m "${TWOLANE_BUILD_ROOT:-$checkout}")
# A file that includes Clang's headers takes about 1 GiB to compile, so Ninja's default of cores + 2 is too many.
jobs=${TWOLANE_JOBS:-$(nproc)}

# shellcheck source=scripts/lib/conda.sh
source "$checkout/scripts/lib/conda.sh"

# Lets checkouts in different folders share ccache's results.
export CCACHE_BASEDIR=$checkout CCACHE_NOHASHDIR=1

# build_folder NAME
build_folder() { echo "$build_root/build-$1"; }

# llvm_option MAJOR
llvm_option() { echo "-DClang_DIR=/usr/lib/llvm-$1/lib/cmake/clang"; }

# Installs every package list but lint's, and the lists given.
install_test_packages() {
  local file lists=()
  for file in "$checkout"/scripts/packages/*.txt; do
    [[ $file == */lint.txt ]] || lists+=("$(basename "$file" .txt)")
  done
  "$checkout/scripts/install-packages" "${lists[@]}" "$@"
}

# configure FOLDER OPTION...: no optimisation and no debug information, because compiling is most of every run.
configure() {
  local folder=$1 launcher=
  shift
  if command -v ccache >/dev/null; then launcher=ccache; fi
  cmake -S "$checkout" -B "$folder" -G Ninja --log-level=WARNING -DCMAKE_BUILD_TYPE=None \
    -DCMAKE_CXX_COMPILER_LAUNCHER="$launcher" "$@" >/dev/null
}

# configure_tests FOLDER OPTION...
configure_tests() { configure "$1" -DBUILD_TESTING=ON -DTWOLANE_WERROR=ON "${@:2}"; }

# build FOLDER [TARGET...]
build() { cmake --build "$1" --parallel "$jobs" ${2:+--target "${@:2}"}; }

# run_tests FOLDER CTEST_ARGUMENT...: three at once, since most of them wait for a server. A failed suite prints only
# its failed tests.
run_tests() { GTEST_BRIEF=1 ctest --test-dir "$1" -j3 --output-on-failure --no-tests=error "${@:2}"; }

# timed LABEL COMMAND...
timed() {
  local label=$1 began=$SECONDS
  shift
  echo "== $label"
  "$@"
  printf '== %s took %dm%02ds\n' "$label" $(((SECONDS - began) / 60)) $(((SECONDS - began) % 60))
}
