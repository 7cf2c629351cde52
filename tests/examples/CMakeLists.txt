# The whole demo needs the checks. Without them, the shop is still tested.
if(TWOLANE_BUILD_ANALYZER)
  set(demo ${twolane_scripts}/demo --built ${PROJECT_BINARY_DIR})
else()
  set(demo ${PROJECT_SOURCE_DIR}/examples/shop/run $<TARGET_FILE:shop>)
endif()
set(demo_test ${TWOLANE_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/demo_test.py)

add_test(NAME examples.demo_in_memory COMMAND ${demo_test} ${demo})
# The demo starts a broker of its own, so it has the label without the fixture.
add_test(NAME examples.demo_on_rabbitmq COMMAND ${demo_test} ${demo} --rabbitmq)
set_tests_properties(examples.demo_in_memory PROPERTIES TIMEOUT 600)
set_tests_properties(examples.demo_on_rabbitmq PROPERTIES TIMEOUT 600 LABELS broker)

twolane_add_broker_test(NAME examples.quickstart
  COMMAND ${TWOLANE_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/quickstart_test.py $<TARGET_FILE:quickstart>)

# The test builds the tutorial in a project of its own. The target only gives lint its compile commands.
file(GLOB tutorial_steps ${PROJECT_SOURCE_DIR}/examples/tutorial/*/main.cpp)
add_library(tutorial_steps OBJECT EXCLUDE_FROM_ALL ${tutorial_steps})
target_link_libraries(tutorial_steps PRIVATE twolane::sqlite)

if(TARGET twolane-check AND TARGET twolane_tool)
  set(tests ${PROJECT_SOURCE_DIR}/tests)
  twolane_add_broker_test(NAME examples.tutorial TIMEOUT 1200
    COMMAND ${CMAKE_COMMAND} -E env CMAKE_COMMAND=${CMAKE_COMMAND} CXX=${CMAKE_CXX_COMPILER}
      PYTHONPATH=${tests}/support:${tests}/lsp:${tests}/integration/faults
      TWOLANE_HAS_CLANGD=$<TARGET_EXISTS:twolane-clangd>
      ${TWOLANE_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/tutorial_test.py ${PROJECT_BINARY_DIR})
endif()
