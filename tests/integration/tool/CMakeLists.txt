if(NOT TARGET twolane_tool)
  return()
endif()

add_executable(billing billing.cpp)
target_link_libraries(billing PRIVATE twolane::runtime)
# Stacks are tested with their lines.
target_compile_options(billing PRIVATE -g1)
add_dependencies(twolane_sanitize_tests billing twolane_tool)

foreach(name IN ITEMS reading changing mending limit live memory)
  twolane_add_broker_test(NAME tool.${name}
    COMMAND ${CMAKE_COMMAND} -E env PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/support
      TWOLANE_TOOL=$<TARGET_FILE:twolane_tool> TWOLANE_BILLING=$<TARGET_FILE:billing>
      ${TWOLANE_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.py)
endforeach()
# A sanitizer cannot start under the limit that tool.memory sets.
set_property(TEST tool.reading tool.changing tool.mending tool.limit tool.live APPEND PROPERTY LABELS sanitize)

# It needs the management plugin, so it starts a broker of its own, and has the label without the fixture.
add_test(NAME tool.status
  COMMAND ${CMAKE_COMMAND} -E env PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/integration/faults:${CMAKE_CURRENT_SOURCE_DIR}
    TWOLANE_TOOL=$<TARGET_FILE:twolane_tool> TWOLANE_SUBJECT=$<TARGET_FILE:fault_subject>
    ${TWOLANE_PYTHON} -B ${PROJECT_SOURCE_DIR}/tests/integration/faults/side_by_side.py status_test)
set_tests_properties(tool.status PROPERTIES LABELS broker TIMEOUT 900)
