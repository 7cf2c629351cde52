option(TWOLANE_BUILD_TOOL "Build the operator's tool, bin/twolane (needs CLI11 and libcurl)" ${PROJECT_IS_TOP_LEVEL})
if(NOT TWOLANE_BUILD_TOOL)
  return()
endif()

find_package(CLI11 2.1 QUIET)
find_package(CURL 7.62 QUIET)
if(NOT CLI11_FOUND OR NOT CURL_FOUND)
  message(FATAL_ERROR "The twolane tool needs CLI11 2.1 or later and libcurl "
    "(Debian: libcli11-dev, libcurl4-openssl-dev). "
    "To build without the tool, pass -DTWOLANE_BUILD_TOOL=OFF.")
endif()

add_executable(twolane_tool
  client.cpp
  command_line.cpp
  discard.cpp
  export.cpp
  exported.cpp
  groups.cpp
  hazards.cpp
  import.cpp
  input_file.cpp
  list.cpp
  main.cpp
  management.cpp
  mend.cpp
  message_json.cpp
  parked.cpp
  progress.cpp
  queue_writer.cpp
  replay.cpp
  replayer.cpp
  send.cpp
  show.cpp
  spool.cpp
  status.cpp
  survey.cpp
  tap.cpp
  terminal.cpp
  walk.cpp
  watch.cpp)
set_target_properties(twolane_tool PROPERTIES
  OUTPUT_NAME twolane
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin
  UNITY_BUILD ${TWOLANE_UNITY}
  UNITY_BUILD_BATCH_SIZE 0)
# CLI11 is slow to compile, and only this file includes it.
set_source_files_properties(command_line.cpp PROPERTIES COMPILE_DEFINITIONS TWOLANE_VERSION="${PROJECT_VERSION}")
target_link_libraries(twolane_tool PRIVATE twolane_internals CLI11::CLI11 CURL::libcurl OpenSSL::Crypto)
install(TARGETS twolane_tool COMPONENT tool)
