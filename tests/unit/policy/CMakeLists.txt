find_package(rapidcheck REQUIRED)

twolane_add_gtest(policy_tests
  check_policy_test.cpp
  classifiers_test.cpp
  manual_test.cpp
  plan_properties_test.cpp
  plan_test.cpp
  test_bus_test.cpp)
target_link_libraries(policy_tests PRIVATE rapidcheck)
add_test(NAME unit.policy COMMAND policy_tests)
set_tests_properties(unit.policy PROPERTIES LABELS sanitize TIMEOUT 600 ENVIRONMENT RC_PARAMS=seed=1)
