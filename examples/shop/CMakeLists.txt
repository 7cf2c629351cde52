if(NOT TARGET twolane::sqlite)
  message(STATUS "The shop example is left out: it needs twolane::sqlite")
  return()
endif()

add_executable(shop main.cpp gateway.cpp narrator.cpp orders.cpp products.cpp)
target_link_libraries(shop PRIVATE twolane::sqlite)

# Compiled and never run: the compiler has nothing against its two mistakes, and clang-tidy needs its compile command.
add_library(shop_flawed OBJECT flawed/products.cpp)
target_include_directories(shop_flawed PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(shop_flawed PRIVATE twolane::sqlite)
