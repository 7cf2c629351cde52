# It calls and replaces functions that clangd does not publish, and that change between versions.
if(NOT LLVM_VERSION_MAJOR MATCHES "^(19|22)$")
  message(STATUS "twolane: twolane-clangd needs LLVM 19 or 22, so it is not built")
  return()
endif()
foreach(archive IN ITEMS clangdMain clangDaemon clangDaemonTweaks clangdSupport)
  if(NOT TARGET ${archive})
    message(WARNING "This LLVM lacks clangd's library ${archive}, so twolane-clangd is not built.")
    return()
  endif()
endforeach()

add_executable(twolane-clangd
  connection.cpp editor.cpp index_keeper.cpp main.cpp open_files.cpp presentation.cpp preamble.cpp tidy_setup.cpp)
set_target_properties(twolane-clangd PROPERTIES UNITY_BUILD ${TWOLANE_UNITY} UNITY_BUILD_MODE GROUP)
set_source_files_properties(connection.cpp index_keeper.cpp open_files.cpp presentation.cpp PROPERTIES UNITY_GROUP plain)
set_source_files_properties(editor.cpp preamble.cpp PROPERTIES UNITY_GROUP parsing)
set_property(SOURCE main.cpp PROPERTY COMPILE_DEFINITIONS
  TWOLANE_CLANG_RESOURCE_DIR="${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}")

# Two archives go by file: the target clangdMain would bring gRPC, and clangDaemonTweaks static copies of what
# clang-cpp holds. Nothing names a tweak, since each registers itself.
target_link_libraries(twolane-clangd PRIVATE twolane-checks $<TARGET_FILE:clangdMain>
  -Wl,--whole-archive $<TARGET_FILE:clangDaemonTweaks> -Wl,--no-whole-archive
  clangDaemon clangdSupport clangTidy clangTidyUtils clang-cpp LLVM)

# The linker sends clangd's calls of each function in this list to ours.
file(STRINGS internals.hpp wrapped REGEX "^#define TWOLANE_SYMBOL_")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS internals.hpp)
list(TRANSFORM wrapped REPLACE "^[^\"]*\"(.*)\"$" "LINKER:--wrap=\\1")
target_link_options(twolane-clangd PRIVATE ${wrapped})

set_target_properties(twolane-clangd PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin
  INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS twolane-clangd RUNTIME DESTINATION ${CMAKE_INSTALL_BINDIR} COMPONENT analyzer)

if(twolane_testing)
  add_subdirectory(${PROJECT_SOURCE_DIR}/tests/lsp ${PROJECT_BINARY_DIR}/tests/lsp)
endif()
