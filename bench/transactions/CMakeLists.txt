add_executable(bench_transactions contenders.cpp)
target_link_libraries(bench_transactions PRIVATE twolane::postgres)
