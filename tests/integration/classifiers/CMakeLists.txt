find_package(CURL REQUIRED)
find_package(GTest REQUIRED)
find_package(SQLite3 REQUIRED)

twolane_add_gtest(classifier_tests ftp_test.cpp libpqxx_test.cpp sales_test.cpp sqlite_test.cpp)
target_link_libraries(classifier_tests PRIVATE sales_service twolane_test_servers CURL::libcurl SQLite::SQLite3)
target_compile_definitions(classifier_tests PRIVATE
  TWOLANE_PYTHON="${TWOLANE_PYTHON}"
  TWOLANE_FTP_SERVER="${CMAKE_CURRENT_SOURCE_DIR}/ftp_server.py")
twolane_add_broker_test(NAME classifiers COMMAND classifier_tests LABELS sanitize TIMEOUT 900)

# libpqxx 8 needs <format>, which GCC 12 lacks. So Clang compiles this one file, with a later C++ library's headers.
set(TWOLANE_CURRENT_LIBPQXX "" CACHE PATH "The current libpqxx and its C++ library, as scripts/test-libpqxx installs them")
if(TWOLANE_CURRENT_LIBPQXX)
  set(prefix ${TWOLANE_CURRENT_LIBPQXX})
  file(GLOB library_headers ${prefix}/lib/gcc/*/*/include/c++ ${prefix}/lib/gcc/*/*/include/c++/*-linux-gnu)
  list(TRANSFORM library_headers PREPEND -isystem)
  add_custom_command(OUTPUT current_libpqxx.o DEPENDS libpqxx_test.cpp DEPFILE current_libpqxx.d
    COMMAND clang++-19 -std=c++20 -fPIC -Wall -Wextra -Werror -nostdinc++ ${library_headers} -isystem ${prefix}/include
      "-I$<JOIN:$<TARGET_PROPERTY:current_libpqxx_test,INCLUDE_DIRECTORIES>,;-I>"
      -MD -MF current_libpqxx.d -c ${CMAKE_CURRENT_SOURCE_DIR}/libpqxx_test.cpp -o current_libpqxx.o
    COMMAND_EXPAND_LISTS VERBATIM)
  add_executable(current_libpqxx_test current_libpqxx.o)
  set_target_properties(current_libpqxx_test PROPERTIES LINKER_LANGUAGE CXX)
  target_link_options(current_libpqxx_test PRIVATE -L${prefix}/lib LINKER:-rpath,${prefix}/lib)
  target_link_libraries(current_libpqxx_test PRIVATE
    pqxx twolane::postgres twolane_test_servers GTest::gtest_main)
  add_test(NAME current_libpqxx COMMAND current_libpqxx_test)
endif()
