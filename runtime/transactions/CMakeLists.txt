# The logic that twolane::postgres and twolane::sqlite share, and the function that makes each of them.

add_library(twolane_transactions STATIC
  src/transactions/clean_up.cpp
  src/transactions/database.cpp
  src/transactions/duties.cpp
  src/transactions/inbox.cpp
  src/transactions/outbox.cpp
  src/transactions/relay.cpp
  src/transactions/store.cpp
  src/transactions/stored_format.cpp)
set_target_properties(twolane_transactions PROPERTIES
  EXPORT_NAME transactions POSITION_INDEPENDENT_CODE ON UNITY_BUILD ${TWOLANE_UNITY})
target_include_directories(twolane_transactions
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> PRIVATE src ../src)
target_link_libraries(twolane_transactions PUBLIC twolane_runtime PRIVATE OpenSSL::Crypto PkgConfig::TWOLANE_RABBITMQ)
install(TARGETS twolane_transactions EXPORT twolane-targets)
install(DIRECTORY include/ TYPE INCLUDE)

# twolane_add_database(NAME DRIVER_TARGET SOURCE...), in the component's folder, which holds its NAME.sql.
function(twolane_add_database name driver)
  set(target twolane_${name})
  add_library(${target} STATIC ${ARGN})
  add_library(twolane::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES
    EXPORT_NAME ${name} POSITION_INDEPENDENT_CODE ON UNITY_BUILD ${TWOLANE_UNITY})
  target_include_directories(${target}
    PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
    PRIVATE ../src ../transactions/src ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(${target} PUBLIC twolane_transactions ${driver})

  file(READ ${name}.sql sql)
  file(CONFIGURE OUTPUT ${name}.sql.inc CONTENT "R\"sql(@sql@)sql\"\n" @ONLY)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${name}.sql)

  install(TARGETS ${target} EXPORT twolane-${name}-targets)
  install(DIRECTORY include/ TYPE INCLUDE)
  install(FILES ${name}.sql DESTINATION ${CMAKE_INSTALL_DATADIR}/twolane)
  if(TWOLANE_INSTALL_PACKAGE)
    install(EXPORT twolane-${name}-targets NAMESPACE twolane:: DESTINATION ${twolane_package_dir})
    install(FILES twolane-${name}.cmake DESTINATION ${twolane_package_dir})
  endif()
endfunction()
