include(${PROJECT_SOURCE_DIR}/cmake/twolane-dependencies.cmake)

add_library(twolane_runtime STATIC
  src/api/bus.cpp
  src/api/bus_core.cpp
  src/api/check_options.cpp
  src/api/delay_relay.cpp
  src/api/pending_requests.cpp
  src/api/requests.cpp
  src/api/sender.cpp
  src/api/session.cpp
  src/api/stop_signals.cpp
  src/codec/content_encoding.cpp
  src/codec/decimal.cpp
  src/codec/json_bytes.cpp
  src/codec/json_enum_fallbacks.cpp
  src/codec/json_enums.cpp
  src/codec/json_members.cpp
  src/codec/json_nlohmann.cpp
  src/codec/json_parser.cpp
  src/codec/json_text.cpp
  src/codec/json_times.cpp
  src/codec/json_value.cpp
  src/codec/long_double.cpp
  src/codec/refusal.cpp
  src/codec/spelling.cpp
  src/codec/text.cpp
  src/decide/plan.cpp
  src/handle/attempt.cpp
  src/handle/context.cpp
  src/handle/handle.cpp
  src/handle/symbols.cpp
  src/handle/throw_recorder.cpp
  src/handle/throw_site.cpp
  src/handle/watchdog.cpp
  src/intake/breaker.cpp
  src/intake/intake.cpp
  src/intake/prefetch_sizer.cpp
  src/intake/quarantine.cpp
  src/pipeline/pipeline.cpp
  src/pipeline/subscriptions.cpp
  src/pipeline/worker.cpp
  src/policy/check_policy.cpp
  src/policy/classify.cpp
  src/policy/exception_view.cpp
  src/policy/fail_policy.cpp
  src/report/all_of.cpp
  src/report/log.cpp
  src/report/reporter.cpp
  src/report/stderr_writer.cpp
  src/schedule/key_lines.cpp
  src/schedule/ordered_reader.cpp
  src/schedule/plain_reader.cpp
  src/schedule/queue_reader.cpp
  src/schedule/scheduler.cpp
  src/settle/report.cpp
  src/settle/settler.cpp
  src/transport/amqp/ack_window.cpp
  src/transport/amqp/amqp10.cpp
  src/transport/amqp/amqp_transport.cpp
  src/transport/amqp/answer_bindings.cpp
  src/transport/amqp/binding_refresh.cpp
  src/transport/amqp/confirm_tracker.cpp
  src/transport/amqp/connection.cpp
  src/transport/amqp/consumer.cpp
  src/transport/amqp/delay_register.cpp
  src/transport/amqp/delay_topology.cpp
  src/transport/amqp/dial.cpp
  src/transport/amqp/fields.cpp
  src/transport/amqp/frame_reader.cpp
  src/transport/amqp/frame_writer.cpp
  src/transport/amqp/idle_consumers_091.cpp
  src/transport/amqp/idle_consumers_10.cpp
  src/transport/amqp/keeper.cpp
  src/transport/amqp/link.cpp
  src/transport/amqp/properties.cpp
  src/transport/amqp/publisher.cpp
  src/transport/amqp/reader.cpp
  src/transport/amqp/settings.cpp
  src/transport/amqp/socket_io.cpp
  src/transport/amqp/tls.cpp
  src/transport/amqp/topology.cpp
  src/transport/amqp/url_query.cpp
  src/transport/factory.cpp
  src/transport/memory/memory_broker.cpp
  src/transport/memory/memory_transport.cpp
  src/transport/redelivery.cpp
  src/transport/transport.cpp
  src/wire/copies.cpp
  src/wire/delay.cpp
  src/wire/fault.cpp
  src/wire/frame_size.cpp
  src/wire/headers.cpp
  src/wire/ids.cpp
  src/wire/input.cpp
  src/wire/names.cpp
  src/wire/outgoing.cpp
  src/wire/place.cpp)
add_library(twolane::runtime ALIAS twolane_runtime)
# Parsing the standard library and nlohmann JSON is most of each file's compile time, so files are compiled in groups.
option(TWOLANE_UNITY "Compile the runtime's sources in groups" ON)
set_target_properties(twolane_runtime PROPERTIES
  EXPORT_NAME runtime
  OUTPUT_NAME twolane
  POSITION_INDEPENDENT_CODE ON
  UNITY_BUILD ${TWOLANE_UNITY}
  UNITY_BUILD_BATCH_SIZE 13)
# It alone includes simdjson, whose header is large.
set_source_files_properties(src/codec/json_parser.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# It alone includes streams.
set_source_files_properties(src/codec/long_double.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# Position-independent code would otherwise keep the library from inlining its own functions.
target_compile_options(twolane_runtime PRIVATE -fno-semantic-interposition)
target_compile_features(twolane_runtime PUBLIC cxx_std_20)
target_include_directories(twolane_runtime
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
  PRIVATE src)
target_link_libraries(twolane_runtime
  PUBLIC nlohmann_json::nlohmann_json
  PRIVATE Threads::Threads OpenSSL::SSL PkgConfig::TWOLANE_RABBITMQ PkgConfig::TWOLANE_UUID simdjson::simdjson
          ZLIB::ZLIB)

# libbacktrace names the frames of a stack. Debian and Ubuntu have it among GCC's own files, where only GCC looks for
# the header.
find_library(TWOLANE_LIBBACKTRACE backtrace HINTS ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES} NO_DEFAULT_PATH)
cmake_path(REPLACE_FILENAME TWOLANE_LIBBACKTRACE include OUTPUT_VARIABLE beside_libbacktrace)
find_path(TWOLANE_LIBBACKTRACE_HEADERS backtrace.h HINTS ${beside_libbacktrace})
if(TWOLANE_LIBBACKTRACE AND TWOLANE_LIBBACKTRACE_HEADERS)
  set_source_files_properties(src/handle/symbols.cpp PROPERTIES
    COMPILE_DEFINITIONS TWOLANE_HAS_LIBBACKTRACE COMPILE_OPTIONS -idirafter${TWOLANE_LIBBACKTRACE_HEADERS})
  target_link_libraries(twolane_runtime PRIVATE backtrace)
else()
  message(STATUS "twolane: libbacktrace was not found, so stacks will have addresses and no line numbers")
endif()
target_link_libraries(twolane_runtime PRIVATE ${CMAKE_DL_LIBS})
# It defines a function that the compiler declares by itself wherever there is a throw.
set_source_files_properties(src/handle/throw_recorder.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# The library with its private headers, for the operator's tool and the tests.
add_library(twolane_internals INTERFACE)
target_include_directories(twolane_internals INTERFACE src)
target_link_libraries(twolane_internals INTERFACE twolane_runtime PkgConfig::TWOLANE_RABBITMQ)

install(TARGETS twolane_runtime EXPORT twolane-targets)
install(DIRECTORY include/ TYPE INCLUDE)

foreach(folder IN ITEMS src/classifiers src/testing tool otel prometheus)
  add_subdirectory(${folder})
endforeach()

# Each database is built when its library is found. A parent project may have brought its own copy.
if(NOT TARGET PostgreSQL::PostgreSQL)
  find_package(PostgreSQL 14 QUIET)
endif()
if(NOT TARGET SQLite::SQLite3)
  find_package(SQLite3 3.36 QUIET)
endif()
function(twolane_database_option name driver needs)
  set(found OFF)
  if(TARGET ${driver} OR twolane_testing)
    set(found ON)
  endif()
  option(TWOLANE_BUILD_${name} "Build the transactions middleware that needs ${needs}" ${found})
  if(TWOLANE_BUILD_${name} AND NOT TARGET ${driver})
    message(FATAL_ERROR "TWOLANE_BUILD_${name} needs ${needs}")
  endif()
endfunction()
twolane_database_option(POSTGRES PostgreSQL::PostgreSQL "libpq 14 or later (Debian: libpq-dev)")
twolane_database_option(SQLITE SQLite::SQLite3 "SQLite 3.36 or later (Debian: libsqlite3-dev)")
if(TWOLANE_BUILD_POSTGRES OR TWOLANE_BUILD_SQLITE)
  add_subdirectory(transactions)
endif()
if(TWOLANE_BUILD_POSTGRES)
  add_subdirectory(postgres)
endif()
if(TWOLANE_BUILD_SQLITE)
  add_subdirectory(sqlite)
endif()
