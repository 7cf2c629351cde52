# libFuzzer targets, which scripts/fuzz builds with Clang. Other builds only give clang-tidy their compile commands.
# Each takes just the sources that it exercises, since the whole libraries would take minutes to instrument.

include(${PROJECT_SOURCE_DIR}/cmake/twolane-dependencies.cmake)

add_library(fuzz_entry OBJECT EXCLUDE_FROM_ALL target.cpp)

# twolane_add_fuzzer(NAME LIBRARY): NAME.cpp, against a library made by twolane_add_fuzzed.
function(twolane_add_fuzzer name library)
  add_executable(fuzz_${name} EXCLUDE_FROM_ALL ${name}.cpp)
  target_link_libraries(fuzz_${name} PRIVATE fuzz_entry ${library})
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
endfunction()

# twolane_add_fuzzed(LIBRARY FOLDER PATTERN...)
function(twolane_add_fuzzed library folder)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/${folder}/)
  file(GLOB sources ${ARGN})
  add_library(${library} STATIC EXCLUDE_FROM_ALL ${sources})
  target_include_directories(${library} PUBLIC ${PROJECT_SOURCE_DIR}/${folder})
  set_target_properties(${library} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0 EXPORT_COMPILE_COMMANDS OFF)
endfunction()

twolane_add_fuzzed(fuzzed_codec runtime/src codec/*.cpp wire/headers.cpp)
target_include_directories(fuzzed_codec PUBLIC ${PROJECT_SOURCE_DIR}/runtime/include ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(fuzzed_codec
  PUBLIC nlohmann_json::nlohmann_json
  PRIVATE simdjson::simdjson ZLIB::ZLIB OpenSSL::SSL)
twolane_add_fuzzer(decoder fuzzed_codec)

twolane_add_fuzzed(fuzzed_amqp runtime/src
  transport/amqp/amqp10.cpp transport/amqp/frame_reader.cpp transport/amqp/properties.cpp transport/amqp/socket_io.cpp
  transport/amqp/tls.cpp)
target_include_directories(fuzzed_amqp PUBLIC ${PROJECT_SOURCE_DIR}/runtime/include)
target_link_libraries(fuzzed_amqp PUBLIC PkgConfig::TWOLANE_RABBITMQ PRIVATE OpenSSL::SSL fuzzed_codec)
twolane_add_fuzzer(frames fuzzed_amqp)
twolane_add_fuzzer(headers fuzzed_amqp)

if(TWOLANE_BUILD_ANALYZER)
  include(${PROJECT_SOURCE_DIR}/cmake/twolane-find-llvm.cmake)
  twolane_add_fuzzed(fuzzed_index analyzer index/index.cpp model/paths.cpp model/summary.cpp)
  target_link_libraries(fuzzed_index PUBLIC twolane-llvm-headers LLVM)
  twolane_add_fuzzer(index fuzzed_index)
endif()
