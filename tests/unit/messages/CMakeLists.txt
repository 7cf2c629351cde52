find_package(rapidcheck REQUIRED)

twolane_add_gtest(message_tests
  content_encoding_test.cpp
  differential_test.cpp
  enums_test.cpp
  json_test.cpp
  members_test.cpp
  memory_test.cpp
  types_test.cpp)
target_link_libraries(message_tests PRIVATE rapidcheck)
add_test(NAME unit.messages COMMAND message_tests --gtest_filter=-PeakMemory.*)
set_tests_properties(unit.messages PROPERTIES LABELS sanitize ENVIRONMENT RC_PARAMS=seed=1)
# Not under the sanitizers, whose own memory would be counted.
add_test(NAME unit.messages.memory COMMAND message_tests --gtest_filter=PeakMemory.*)
