# shellcheck shell=bash
# Builds current versions of the runtime's libraries from the sources of Debian 13. conda-forge has no
# rabbitmq-c, and its C++ libraries are all built for libstdc++. Sourced after build.sh, not run.

declare -rA options_of_library=(
  [googletest]=""
  [librabbitmq]="-DBUILD_STATIC_LIBS=OFF -DBUILD_TOOLS=OFF"
  [rapidcheck]="-DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0"
  [simdjson]="-DSIMDJSON_DEVELOPER_MODE=OFF")

# Prints the folder that holds the sources, and downloads them if it is missing. apt uses the system's mirror, with
# package lists of its own, so the system's stay as they are.
current_sources() (
  set -e
  folder=$(build_folder current-sources)
  if [[ ! -d $folder ]]; then
    echo "Downloading the sources of ${!options_of_library[*]} to $folder" >&2
    rm -rf "$folder.part"
    mkdir -p "$folder.part/apt/partial"
    cd "$folder.part"
    # shellcheck disable=SC2016 # apt expands it
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
    : "${mirror:?apt knows no Debian mirror; run apt-get update}"
    echo "deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror trixie main" >trixie.list
    apt_get=(apt-get -qq -o "Dir::Etc::SourceList=$PWD/trixie.list" -o Dir::Etc::SourceParts=-
      -o "Dir::State::Lists=$PWD/apt" -o "Dir::Cache=$PWD/apt")
    "${apt_get[@]}" update >&2
    "${apt_get[@]}" source "${!options_of_library[@]}" >&2
    mv "$folder.part" "$folder"
  fi
  echo "$folder"
)

# install_current_library NAME PREFIX CMAKE_OPTION...
install_current_library() {
  local name=$1 prefix=$2 sources options
  local folder=$prefix/build/$name
  [[ ! -f $folder/install_manifest.txt ]] || return 0
  sources=$(current_sources)
  sources=$(echo "$sources/$name"-*/)
  read -ra options <<<"${options_of_library[$name]}"
  echo "Building $(basename "$sources")"
  cmake -S "$sources" -B "$folder" -G Ninja --log-level=ERROR --no-warn-unused-cli -Wno-deprecated \
    -DCMAKE_BUILD_TYPE=None -DCMAKE_INSTALL_PREFIX="$prefix" -DCMAKE_INSTALL_LIBDIR=lib -DBUILD_TESTING=OFF \
    "${options[@]}" "${@:3}" >/dev/null
  build "$folder"
  cmake --install "$folder" >/dev/null
}
