# One suite, run on each database, and then what only one of them has.
twolane_add_gtest(transaction_tests
  backends.cpp
  clean_up_test.cpp
  inbox_test.cpp
  outbox_test.cpp
  postgres_test.cpp
  sqlite_test.cpp
  tables_test.cpp)
target_link_libraries(transaction_tests PRIVATE twolane::postgres twolane::sqlite twolane_test_servers)
add_test(NAME transactions COMMAND transaction_tests)
set_tests_properties(transactions PROPERTIES LABELS sanitize TIMEOUT 900)
