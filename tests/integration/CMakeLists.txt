# One suite, run against each transport.
twolane_add_gtest(behaviour_tests
  behaviour/breaker_test.cpp
  behaviour/changes_test.cpp
  behaviour/delay_test.cpp
  behaviour/dispatch_test.cpp
  behaviour/encodings_test.cpp
  behaviour/lanes_test.cpp
  behaviour/order_test.cpp
  behaviour/requests_test.cpp
  behaviour/retries_test.cpp
  behaviour/sending_test.cpp
  behaviour/stopping_test.cpp
  behaviour/subscription_options_test.cpp
  behaviour/wire_test.cpp)
add_test(NAME behaviour.memory COMMAND ${CMAKE_COMMAND} -E env TWOLANE_TEST_TRANSPORT=memory $<TARGET_FILE:behaviour_tests>)
set_tests_properties(behaviour.memory PROPERTIES LABELS sanitize TIMEOUT 600)
twolane_add_broker_test(NAME behaviour.rabbitmq COMMAND behaviour_tests LABELS sanitize TIMEOUT 900)

twolane_add_gtest(connecting_tests bindings_test.cpp callbacks_test.cpp connecting_test.cpp prefetch_test.cpp)
twolane_add_broker_test(NAME connecting COMMAND connecting_tests LABELS sanitize TIMEOUT 300)

foreach(folder IN ITEMS faults classifiers transactions tool otel prometheus)
  add_subdirectory(${folder})
endforeach()
