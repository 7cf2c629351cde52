find_package(GTest REQUIRED)

# The manual's code is compiled from here when no example or test holds it.
file(GLOB snippets CONFIGURE_DEPENDS *.cpp)
list(FILTER snippets EXCLUDE REGEX "_test\\.cpp$")
add_library(docs_snippets OBJECT ${snippets})
target_link_libraries(docs_snippets PRIVATE twolane::postgres)

add_test(NAME docs COMMAND ${TWOLANE_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/docs_test.py)

# Not among the sanitizers' tests: TSan does not support the fences in Asio.
add_executable(docs_asio_test asio_test.cpp)
target_link_libraries(docs_asio_test PRIVATE twolane::runtime GTest::gtest_main)
# Debian's Asio does not find coroutines under Clang by itself, and the lint reads this file with Clang.
target_compile_definitions(docs_asio_test PRIVATE ASIO_HAS_CO_AWAIT ASIO_HAS_STD_COROUTINE)
add_test(NAME docs.asio COMMAND docs_asio_test)

if(TARGET twolane-check)
  add_test(NAME docs.readme
    COMMAND ${TWOLANE_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/readme_test.py $<TARGET_FILE:twolane-check>)
endif()
