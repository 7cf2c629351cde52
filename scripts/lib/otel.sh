# shellcheck shell=bash
# opentelemetry-cpp, which Debian 12 lacks. Sourced after build.sh, not run.

# Sets otel_options to the CMake options that build twolane::otel, and installs the library if it is missing.
prepare_otel() {
  local prefix
  prefix=$(realpath -m "${TWOLANE_OTEL_PREFIX:-$(build_folder otel)/sdk}")
  if [[ -z ${TWOLANE_OTEL_PREFIX:-} && ! -d $prefix ]]; then install_otel "$(dirname "$prefix")"; fi
  # shellcheck disable=SC2034
  otel_options=(-DTWOLANE_BUILD_OTEL=ON "-Dopentelemetry-cpp_DIR=$prefix/lib/cmake/opentelemetry-cpp")
}

# install_otel FOLDER
install_otel() {
  local conda=$1/conda part=$1/part
  rm -rf "$conda" "$part"
  conda_install "$conda" TWOLANE_OTEL_PREFIX libopentelemetry-cpp=1.27

  # The conda prefix also has its own nlohmann JSON, OpenSSL and prometheus-cpp, which would hide Debian's from the
  # compiler and the loader. Only the SDK and the C++ library that it was built for are kept.
  mkdir -p "$part/include" "$part/lib/cmake"
  cp -a "$conda/include/opentelemetry" "$part/include"
  cp -a "$conda/lib/cmake/opentelemetry-cpp" "$part/lib/cmake"
  cp -a "$conda"/lib/{libopentelemetry_*,libstdc++.so.6*,libgcc_s.so.1} "$part/lib"
  mv "$part" "$1/sdk"
  rm -rf "$conda"
}
