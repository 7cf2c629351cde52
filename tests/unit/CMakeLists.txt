find_package(rapidcheck REQUIRED)

twolane_add_gtest(unit_tests
  ack_window_test.cpp
  configuration_test.cpp
  confirm_tracker_test.cpp
  copies_test.cpp
  fault_test.cpp
  frame_writer_test.cpp
  log_test.cpp
  redelivery_test.cpp
  stored_data_test.cpp
  throw_site_test.cpp)
set_source_files_properties(throw_site_test.cpp PROPERTIES COMPILE_OPTIONS -g1)
target_link_libraries(unit_tests PRIVATE rapidcheck)
add_test(NAME unit COMMAND unit_tests)
set_tests_properties(unit PROPERTIES LABELS sanitize ENVIRONMENT RC_PARAMS=seed=1)

separate_arguments(compiler_flags UNIX_COMMAND "${CMAKE_CXX_FLAGS}")
if(CMAKE_CXX_COMPILER_ID MATCHES Clang)
  list(APPEND compiler_flags -ferror-limit=0)
endif()
add_test(NAME unit.compile_errors
  COMMAND ${TWOLANE_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/compile_errors_test.py ${CMAKE_CXX_COMPILER}
          ${compiler_flags} -I${PROJECT_SOURCE_DIR}/runtime/include)

add_subdirectory(messages)
add_subdirectory(pipeline)
add_subdirectory(policy)
