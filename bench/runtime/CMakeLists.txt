add_library(bench_client STATIC client.cpp)
target_link_libraries(bench_client PUBLIC twolane_internals)

foreach(program IN ITEMS bare load ping send_async subscriber)
  add_executable(bench_${program} ${program}.cpp)
  target_link_libraries(bench_${program} PRIVATE bench_client)
endforeach()

# The driver times their compilation. They are built here only so that they cannot rot.
add_library(bench_compiled OBJECT compile_json.cpp compile_twolane.cpp)
target_link_libraries(bench_compiled PRIVATE twolane::runtime)

add_executable(bench_codec codec.cpp)
target_link_libraries(bench_codec PRIVATE twolane::runtime)
