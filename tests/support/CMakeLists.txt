find_package(GTest REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(ZLIB REQUIRED)

add_library(twolane_test_support STATIC probe.cpp recorder.cpp)
target_include_directories(twolane_test_support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(twolane_test_support PUBLIC twolane_internals GTest::gmock GTest::gmock_main ZLIB::ZLIB)
set_target_properties(twolane_test_support PROPERTIES UNITY_BUILD ${TWOLANE_UNITY})

# All that scripts/test-sanitized builds.
add_custom_target(twolane_sanitize_tests)

# twolane_add_gtest(TARGET SOURCE...)
function(twolane_add_gtest target)
  add_executable(${target} ${ARGN})
  target_link_libraries(${target} PRIVATE twolane_test_support)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${TWOLANE_UNITY} UNITY_BUILD_BATCH_SIZE 12)
  add_dependencies(twolane_sanitize_tests ${target})
endfunction()

# Servers that a test starts for itself.
find_package(PostgreSQL REQUIRED)
add_library(twolane_test_servers STATIC postgres.cpp server_process.cpp)
target_include_directories(twolane_test_servers PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(twolane_test_servers PRIVATE PostgreSQL::PostgreSQL)
target_compile_definitions(twolane_test_servers PRIVATE TWOLANE_POSTGRES_SCRIPT="${twolane_scripts}/postgres")
set_target_properties(twolane_test_servers PROPERTIES UNITY_BUILD ${TWOLANE_UNITY})
