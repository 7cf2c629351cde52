find_program(TWOLANE_NEOVIM nvim)
if(NOT TWOLANE_NEOVIM OR NOT EXISTS ${LLVM_TOOLS_BINARY_DIR}/clangd)
  message(FATAL_ERROR "The tests of twolane-clangd need Neovim and stock clangd: on Debian, "
    "neovim and clangd-${TWOLANE_LLVM_MAJOR}.")
endif()

set(environment
  PYTHONDONTWRITEBYTECODE=1
  PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/analyzer
  TWOLANE_BUILD_DIR=${PROJECT_BINARY_DIR}
  TWOLANE_CHECK=$<TARGET_FILE:twolane-check>
  TWOLANE_CLANGD=$<TARGET_FILE:twolane-clangd>
  TWOLANE_CLANG_TIDY=${TWOLANE_CLANG_TIDY}
  TWOLANE_CMAKE=${CMAKE_COMMAND}
  TWOLANE_CXX=${CMAKE_CXX_COMPILER}
  TWOLANE_LLVM_MAJOR=${TWOLANE_LLVM_MAJOR}
  TWOLANE_MODULE=$<TARGET_FILE:twolane-tidy>
  TWOLANE_NEOVIM=${TWOLANE_NEOVIM}
  TWOLANE_STOCK_CLANGD=${LLVM_TOOLS_BINARY_DIR}/clangd)
foreach(name IN ITEMS diagnostics half_typed installed neovim quick_fixes routes same_as_ci settings whole_program)
  add_test(NAME lsp.${name} COMMAND ${TWOLANE_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.py -v)
  set_tests_properties(lsp.${name} PROPERTIES LABELS analyzer TIMEOUT 900 ENVIRONMENT "${environment}")
endforeach()
