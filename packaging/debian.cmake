# The Debian packages.

install(FILES ${find_package_files} DESTINATION ${twolane_package_dir} COMPONENT common)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs/ DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT common)

configure_file(changelog.in changelog @ONLY)
execute_process(COMMAND gzip -9nf ${CMAKE_CURRENT_BINARY_DIR}/changelog COMMAND_ERROR_IS_FATAL ANY)

# add_debian_package(COMPONENT NAME SECTION DESCRIPTION [DEPENDS ...] [RECOMMENDS ...] [SUGGESTS ...])
# dpkg-shlibdeps adds the shared libraries to DEPENDS.
macro(add_debian_package component name section description)
  cmake_parse_arguments(arg "" "" "DEPENDS;RECOMMENDS;SUGGESTS" ${ARGN})
  string(TOUPPER CPACK_DEBIAN_${component} setting)
  set(${setting}_PACKAGE_NAME ${name})
  set(${setting}_PACKAGE_SECTION ${section})
  set(${setting}_DESCRIPTION "${description}")
  foreach(relation IN ITEMS DEPENDS RECOMMENDS SUGGESTS)
    if(arg_${relation})
      list(JOIN arg_${relation} ", " ${setting}_PACKAGE_${relation})
    endif()
  endforeach()
  install(FILES copyright ${CMAKE_CURRENT_BINARY_DIR}/changelog.gz
    DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/${name} COMPONENT ${component})
endmacro()

set(common "twolane-common (= ${PROJECT_VERSION})")

# The static library links only with the releases of these two that it was compiled against.
find_package(nlohmann_json REQUIRED)
find_package(simdjson REQUIRED)
set(json_libraries
  "nlohmann-json3-dev (>= ${nlohmann_json_VERSION})" "nlohmann-json3-dev (<< ${nlohmann_json_VERSION}.1)"
  "libsimdjson-dev (>= ${simdjson_VERSION})" "libsimdjson-dev (<< ${simdjson_VERSION}.1)")
string(REGEX MATCH "^[0-9]+" gcc_major ${CMAKE_CXX_COMPILER_VERSION})

add_debian_package(common twolane-common devel
  "The manual, and the CMake files that find whichever parts of twolane are
installed.")
add_debian_package(runtime libtwolane-dev libdevel
  "The headers and static libraries of the runtime. It rejects, retries or parks
a message according to the exception that its handler throws."
  DEPENDS ${common} ${json_libraries} "librabbitmq-dev (>= 0.11)" libssl-dev libstdc++-${gcc_major}-dev pkg-config
    uuid-dev zlib1g-dev
  SUGGESTS cmake libpq-dev libsqlite3-dev prometheus-cpp-dev twolane-analyzer)
add_debian_package(tool twolane admin
  "The operator's tool. It shows the state of each service's queues, and lists,
replays or discards parked messages."
  DEPENDS ${common}
  RECOMMENDS ca-certificates)
add_debian_package(analyzer twolane-analyzer devel
  "The analyzer: twolane-check, twolane-clangd and a module for clang-tidy. It
finds business rules that message handlers throw as the wrong type."
  DEPENDS ${common} libclang-common-${TWOLANE_LLVM_MAJOR}-dev
  RECOMMENDS clang-tidy-${TWOLANE_LLVM_MAJOR}
  SUGGESTS git)

set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SOURCE twolane)
