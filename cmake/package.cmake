# Installs what find_package(twolane) reads. Each part installs its own targets.

include(CMakePackageConfigHelpers)

# A project that asks for 0.1 gets this version too.
write_basic_package_version_file(${PROJECT_BINARY_DIR}/twolane-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${CMAKE_CURRENT_LIST_DIR}/twolane-config.cmake ${PROJECT_BINARY_DIR}/twolane-config-version.cmake
  DESTINATION ${twolane_package_dir})

if(TWOLANE_BUILD_RUNTIME)
  install(EXPORT twolane-targets NAMESPACE twolane:: DESTINATION ${twolane_package_dir})
  install(FILES ${CMAKE_CURRENT_LIST_DIR}/twolane-dependencies.cmake ${CMAKE_CURRENT_LIST_DIR}/twolane-runtime.cmake
    DESTINATION ${twolane_package_dir})
endif()
