add_library(bench_client STATIC client.cpp)
target_link_libraries(bench_client PUBLIC twolane_internals)

foreach(program IN ITEMS bare bare_interfaces load ping send_async subscriber)
  add_executable(bench_${program} ${program}.cpp)
  target_link_libraries(bench_${program} PRIVATE bench_client)
endforeach()

if(TARGET twolane_prometheus)
  add_executable(bench_interfaces interfaces.cpp)
  target_link_libraries(bench_interfaces PRIVATE twolane::prometheus)
  if(TARGET twolane_otel)
    find_package(opentelemetry-cpp CONFIG REQUIRED COMPONENTS api sdk)
    target_compile_definitions(bench_interfaces PRIVATE TWOLANE_BENCH_OTEL)
    target_link_libraries(bench_interfaces PRIVATE twolane::otel opentelemetry-cpp::trace)
    # conda-forge's SDK needs the newer libstdc++ that comes with it.
    if(EXISTS ${OPENTELEMETRY_CPP_LIBRARY_DIRS}/libstdc++.so.6)
      target_link_libraries(bench_interfaces PRIVATE ${OPENTELEMETRY_CPP_LIBRARY_DIRS}/libstdc++.so.6)
    endif()
  endif()
endif()

# The driver times their compilation. They are built here only so that they cannot rot.
add_library(bench_compiled OBJECT compile_json.cpp compile_twolane.cpp)
target_link_libraries(bench_compiled PRIVATE twolane::runtime)

add_executable(bench_codec codec.cpp)
target_link_libraries(bench_codec PRIVATE twolane::runtime)
