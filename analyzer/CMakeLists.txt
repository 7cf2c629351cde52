include(${PROJECT_SOURCE_DIR}/cmake/twolane-find-llvm.cmake)
include(${PROJECT_SOURCE_DIR}/cmake/twolane-checks.cmake)
find_package(Threads REQUIRED)

add_library(twolane-llvm-headers INTERFACE)
target_include_directories(twolane-llvm-headers SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS} ${CLANG_INCLUDE_DIRS})
target_include_directories(twolane-llvm-headers INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(twolane-llvm-headers INTERFACE TWOLANE_VERSION="${PROJECT_VERSION}")
# LLVM is built without exceptions, so none could pass through it. GCC's two warnings are false: it finds null `this`
# pointers in Clang's headers, and GCC 12 finds overlaps in `"literal" + std::string`.
target_compile_options(twolane-llvm-headers INTERFACE -fno-exceptions $<$<NOT:$<BOOL:${LLVM_ENABLE_RTTI}>>:-fno-rtti>
  "$<$<CXX_COMPILER_ID:GNU>:-Wno-nonnull;-Wno-restrict>")

set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

set(expression_sources
  extract/body.cpp extract/catalog.cpp extract/catch_matching.cpp extract/conditions.cpp extract/guards.cpp
  extract/wording.cpp)
set(data_flow_sources
  extract/data_flow/control.cpp extract/data_flow/data_flow.cpp extract/data_flow/expressions.cpp
  extract/data_flow/invocations.cpp extract/data_flow/symbols.cpp extract/data_flow/term_table.cpp
  extract/data_flow/aliases.cpp extract/data_flow/destructors.cpp extract/data_flow/variables.cpp)
set(function_sources
  extract/extract.cpp extract/library.cpp extract/runtime_api.cpp extract/values.cpp
  extract/summariser/clauses.cpp extract/summariser/stores.cpp
  extract/summariser/entries.cpp extract/summariser/foreign_calls.cpp extract/summariser/project_calls.cpp
  extract/summariser/statements.cpp extract/summariser/summariser.cpp extract/summariser/throw_helpers.cpp)

# The libraries link nothing of LLVM: a module takes its symbols from the clang-tidy that loads it.
add_library(twolane-analysis STATIC
  ${expression_sources} ${data_flow_sources} ${function_sources}
  model/options.cpp model/paths.cpp model/source_tree.cpp model/sql.cpp model/summary.cpp model/words.cpp
  link/bindings.cpp link/escapes.cpp link/handlers.cpp link/dependencies.cpp link/program.cpp link/search.cpp
  link/test_names.cpp link/workspace.cpp
  link/kept_exceptions.cpp link/middleware.cpp link/reach.cpp
  link/library_throws.cpp link/slice.cpp link/slicer.cpp
  link/provenance/conditions.cpp link/provenance/data.cpp link/provenance/evaluate.cpp link/provenance/facts.cpp
  link/provenance/evaluate_calls.cpp link/provenance/evaluate_library.cpp link/provenance/member_sets.cpp
  link/provenance/formulas.cpp link/provenance/handler_inputs.cpp link/provenance/meanings.cpp
  link/provenance/message_readers.cpp link/provenance/outcomes.cpp link/provenance/provenance.cpp
  link/provenance/constraints.cpp link/provenance/contexts.cpp link/provenance/depths.cpp link/provenance/trace.cpp
  link/provenance/bounds.cpp link/provenance/checked_inputs.cpp link/provenance/kept_members.cpp
  rules/analysis.cpp rules/appearance.cpp rules/findings.cpp rules/lanes.cpp rules/sources.cpp rules/verdict.cpp
  rules/doubts.cpp
  rules/dump.cpp rules/evidence.cpp rules/judge.cpp rules/site.cpp rules/explain.cpp rules/vocabulary.cpp
  rules/checks/checks.cpp rules/checks/lane_switch.cpp rules/checks/missing_on_error.cpp
  rules/checks/non_domain_throw.cpp rules/checks/unheard_rejection.cpp
  rules/checks/send_outside_context.cpp rules/checks/swallowed_failure.cpp
  index/baseline.cpp index/index.cpp index/linked_index.cpp index/overlay.cpp)
target_link_libraries(twolane-analysis PUBLIC twolane-llvm-headers)
# Parsing Clang's headers is most of each file's compile time, so the files that include them are compiled in groups.
option(TWOLANE_UNITY "Compile sources in groups" ON)
set_target_properties(twolane-analysis PROPERTIES UNITY_BUILD ${TWOLANE_UNITY} UNITY_BUILD_MODE GROUP)
set_source_files_properties(${expression_sources} PROPERTIES UNITY_GROUP expressions)
set_source_files_properties(${data_flow_sources} PROPERTIES UNITY_GROUP data_flow)
set_source_files_properties(${function_sources} PROPERTIES UNITY_GROUP functions)

# Makes and refreshes the index, and analyses the whole of it.
add_library(twolane-indexer STATIC
  indexer/blind_spots.cpp indexer/configuration.cpp indexer/database.cpp indexer/indexer.cpp indexer/parser.cpp
  indexer/stored_results.cpp indexer/whole_program.cpp)
target_link_libraries(twolane-indexer PUBLIC twolane-analysis Threads::Threads)
target_compile_definitions(twolane-indexer PRIVATE
  TWOLANE_CLANG_RESOURCE_DIR="${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}")

# The checks and their fixes, for all three programs.
add_library(twolane-checks STATIC
  tidy/checks.cpp tidy/context_fix.cpp tidy/fixes.cpp tidy/parsed_file.cpp tidy/unit_analysis.cpp)
target_link_libraries(twolane-checks PUBLIC twolane-indexer)

add_library(twolane-tidy MODULE tidy/version_gate.cpp tidy/module.cpp tidy/module_host.cpp)
target_link_libraries(twolane-tidy PRIVATE twolane-checks ${CMAKE_DL_LIBS})
# Lazy binding lets the module load far enough into the wrong LLVM to say so.
target_link_options(twolane-tidy PRIVATE LINKER:-z,lazy LINKER:--exclude-libs,ALL)
set_target_properties(twolane-tidy PROPERTIES PREFIX "" OUTPUT_NAME twolane-tidy-${LLVM_VERSION_MAJOR}
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/twolane)

add_executable(twolane-check
  check/command_line.cpp check/console.cpp check/diff.cpp check/json_report.cpp check/lane_report.cpp check/main.cpp
  check/rewrite.cpp check/sarif_report.cpp check/selection.cpp check/source_text.cpp check/survey.cpp
  check/targets.cpp check/text_report.cpp)
target_link_libraries(twolane-check PRIVATE twolane-checks clang-cpp LLVM)
# SARIF's help links lead to the checks' pages, which are installed with the program.
file(RELATIVE_PATH manual_from_bin ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DOCDIR})
target_compile_definitions(twolane-check PRIVATE TWOLANE_MANUAL_FROM_BIN="${manual_from_bin}")
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs/ DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT analyzer)
set_target_properties(twolane-check PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin
  INSTALL_RPATH_USE_LINK_PATH ON)

set_target_properties(twolane-indexer twolane-check PROPERTIES
  UNITY_BUILD ${TWOLANE_UNITY} UNITY_BUILD_MODE GROUP)
set_source_files_properties(indexer/database.cpp indexer/parser.cpp PROPERTIES UNITY_GROUP parsing)
set_source_files_properties(indexer/blind_spots.cpp indexer/configuration.cpp indexer/indexer.cpp
  indexer/stored_results.cpp indexer/whole_program.cpp PROPERTIES UNITY_GROUP indexing)
set_source_files_properties(check/rewrite.cpp check/source_text.cpp PROPERTIES UNITY_GROUP sources)
set_source_files_properties(check/json_report.cpp check/lane_report.cpp check/sarif_report.cpp check/text_report.cpp
  PROPERTIES UNITY_GROUP reports)
set_source_files_properties(check/command_line.cpp check/console.cpp check/diff.cpp check/main.cpp check/selection.cpp
  check/survey.cpp check/targets.cpp PROPERTIES UNITY_GROUP run)

install(TARGETS twolane-tidy LIBRARY DESTINATION lib/twolane COMPONENT analyzer)
install(TARGETS twolane-check RUNTIME DESTINATION ${CMAKE_INSTALL_BINDIR} COMPONENT analyzer)
# With the package's own two files, so that find_package works when this component is all that is installed.
install(FILES ${PROJECT_SOURCE_DIR}/cmake/twolane-checks.cmake ${PROJECT_SOURCE_DIR}/cmake/twolane-config.cmake
  ${PROJECT_BINARY_DIR}/twolane-config-version.cmake DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/twolane COMPONENT analyzer)

add_subdirectory(clangd)

if(twolane_testing)
  add_subdirectory(${PROJECT_SOURCE_DIR}/tests/analyzer ${PROJECT_BINARY_DIR}/tests/analyzer)
endif()
