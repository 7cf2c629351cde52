find_package(PkgConfig REQUIRED)
if(twolane_testing)
  pkg_check_modules(TWOLANE_PQXX REQUIRED IMPORTED_TARGET GLOBAL libpqxx)
else()
  pkg_check_modules(TWOLANE_PQXX QUIET IMPORTED_TARGET GLOBAL libpqxx)
endif()
if(NOT TWOLANE_PQXX_FOUND OR NOT TARGET twolane::postgres)
  message(STATUS "The sales example is left out: it needs libpqxx and twolane::postgres")
  return()
endif()

# A library, so that the tests run the very handlers and policies that the program does.
add_library(sales_service STATIC order_store.cpp sales.cpp)
target_include_directories(sales_service PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(sales_service PUBLIC twolane::postgres PkgConfig::TWOLANE_PQXX)
set_target_properties(sales_service PROPERTIES UNITY_BUILD ${TWOLANE_UNITY})

add_executable(sales main.cpp)
target_link_libraries(sales PRIVATE sales_service)
