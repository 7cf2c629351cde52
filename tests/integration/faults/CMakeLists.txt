add_executable(fault_subject subject.cpp)
target_link_libraries(fault_subject PRIVATE twolane::runtime)
add_dependencies(twolane_sanitize_tests fault_subject)

set(programs TWOLANE_SUBJECT=$<TARGET_FILE:fault_subject>)
if(TARGET twolane_tool)
  list(APPEND programs TWOLANE_TOOL=$<TARGET_FILE:twolane_tool>)
endif()
set(run ${CMAKE_COMMAND} -E env ${programs} ${TWOLANE_PYTHON} -B)
set(here ${CMAKE_CURRENT_SOURCE_DIR})

twolane_add_broker_test(NAME faults.connections LABELS sanitize TIMEOUT 900
  COMMAND ${run} ${here}/side_by_side.py links_test topology_test takeover_test tls_test)
twolane_add_broker_test(NAME faults.messages LABELS sanitize TIMEOUT 900
  COMMAND ${run} ${here}/side_by_side.py crashes_test stopping_test hostile_test prefetch_test timing_test)
twolane_add_broker_test(NAME faults.environment LABELS sanitize TIMEOUT 900
  COMMAND ${run} ${here}/side_by_side.py policies_test process_test.Log)
if(TARGET twolane_tool)
  twolane_add_broker_test(NAME faults.upgrade COMMAND ${run} ${here}/side_by_side.py upgrade_test)
endif()
# TSan runs no signal handler in the child of a process that has threads.
twolane_add_broker_test(NAME faults.children COMMAND ${run} ${here}/side_by_side.py process_test.Children)

# These disturb their broker, so they start their own, and have the label without the fixture.
add_test(NAME faults.own_broker COMMAND ${run} ${here}/side_by_side.py own_broker_test)
add_test(NAME faults.chaos COMMAND ${run} ${here}/chaos.py)
add_test(NAME faults.chaos_ordered COMMAND ${run} ${here}/chaos.py --ordered --messages 1500)
set_tests_properties(faults.chaos_ordered PROPERTIES LABELS broker TIMEOUT 1200)
set_tests_properties(faults.own_broker faults.chaos PROPERTIES LABELS "broker;sanitize" TIMEOUT 1200)

add_executable(market_subject market_subject.cpp)
target_link_libraries(market_subject PRIVATE twolane::postgres)
set(market ${CMAKE_COMMAND} -E env TWOLANE_SUBJECT=$<TARGET_FILE:market_subject>
  ${TWOLANE_PYTHON} -B ${here}/market_chaos.py)
add_test(NAME transactions.chaos COMMAND ${market})
add_test(NAME transactions.chaos_without_middleware COMMAND ${market} --without-middleware --messages 300 --faults 1)
set_tests_properties(transactions.chaos transactions.chaos_without_middleware PROPERTIES TIMEOUT 1200)
