find_package(rapidcheck REQUIRED)

twolane_add_gtest(pipeline_tests
  breaker_test.cpp
  defaults_test.cpp
  delay_test.cpp
  hand_over_test.cpp
  intake_test.cpp
  key_lines_test.cpp
  middleware_test.cpp
  prefetch_sizer_test.cpp
  turns_test.cpp)
target_link_libraries(pipeline_tests PRIVATE rapidcheck)
add_test(NAME unit.pipeline COMMAND pipeline_tests)
set_tests_properties(unit.pipeline PROPERTIES LABELS sanitize TIMEOUT 600 ENVIRONMENT RC_PARAMS=seed=1)
