get_filename_component(llvm_prefix ${LLVM_TOOLS_BINARY_DIR} DIRECTORY)

# Looked for on every run, so that it follows a change of Clang_DIR.
find_file(lit NAMES lit.py lit PATHS ${LLVM_TOOLS_BINARY_DIR} ${llvm_prefix}/build/utils/lit NO_DEFAULT_PATH NO_CACHE)
if(NOT lit OR NOT EXISTS ${LLVM_TOOLS_BINARY_DIR}/FileCheck OR NOT EXISTS ${TWOLANE_CLANG_TIDY})
  message(FATAL_ERROR "The analyzer's tests need lit, FileCheck and clang-tidy: on Debian, "
    "llvm-${TWOLANE_LLVM_MAJOR}-tools and clang-tidy-${TWOLANE_LLVM_MAJOR}.")
endif()

add_executable(compare-slices compare_slices.cpp)
target_link_libraries(compare-slices PRIVATE twolane-analysis clang-cpp LLVM)

add_test(NAME analyzer.lit
  COMMAND ${TWOLANE_PYTHON} ${lit} --verbose --workers=1 ${PROJECT_SOURCE_DIR}/tests/lit
    --param=scratch=${CMAKE_CURRENT_BINARY_DIR}/lit --param=llvm_bin=${LLVM_TOOLS_BINARY_DIR}
    --param=clang_tidy=${TWOLANE_CLANG_TIDY} --param=module=$<TARGET_FILE:twolane-tidy>
    --param=twolane_check=$<TARGET_FILE:twolane-check> --param=compare_slices=$<TARGET_FILE:compare-slices>)
set_tests_properties(analyzer.lit PROPERTIES LABELS analyzer TIMEOUT 900 ENVIRONMENT PYTHONDONTWRITEBYTECODE=1)

set(environment
  PYTHONDONTWRITEBYTECODE=1
  TWOLANE_BUILD_DIR=${PROJECT_BINARY_DIR}
  TWOLANE_CHECK=$<TARGET_FILE:twolane-check>
  TWOLANE_CLANG_TIDY=${TWOLANE_CLANG_TIDY}
  TWOLANE_CMAKE=${CMAKE_COMMAND}
  TWOLANE_COMPARE_SLICES=$<TARGET_FILE:compare-slices>
  TWOLANE_CXX=${CMAKE_CXX_COMPILER}
  TWOLANE_LLVM_MAJOR=${TWOLANE_LLVM_MAJOR}
  TWOLANE_MODULE=$<TARGET_FILE:twolane-tidy>)
foreach(name IN ITEMS adoption blind_spots ci command_line fixes index install own_code programs reports scale slices)
  add_test(NAME analyzer.${name} COMMAND ${TWOLANE_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.py -v)
  set_tests_properties(analyzer.${name} PROPERTIES LABELS analyzer TIMEOUT 900 ENVIRONMENT "${environment}")
endforeach()
