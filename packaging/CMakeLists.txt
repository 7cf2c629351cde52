# What CPack makes for scripts/package: four Debian packages and an archive, each from one install component.

if(NOT TWOLANE_MAINTAINER OR NOT TWOLANE_RELEASE_DATE)
  message(FATAL_ERROR "TWOLANE_BUILD_PACKAGES needs TWOLANE_MAINTAINER and TWOLANE_RELEASE_DATE. Run scripts/package.")
endif()

# add_man_page(TARGET PROGRAM SUMMARY COMPONENT...)
function(add_man_page target program summary)
  set(page ${CMAKE_CURRENT_BINARY_DIR}/${program}.1.gz)
  add_custom_command(OUTPUT ${page}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/man-page $<TARGET_FILE:${target}> ${PROJECT_VERSION} ${summary} ${page}
    DEPENDS ${target} man-page VERBATIM)
  add_custom_target(${program}-man-page ALL DEPENDS ${page})
  foreach(component IN LISTS ARGN)
    install(FILES ${page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT ${component})
  endforeach()
endfunction()
add_man_page(twolane_tool twolane "inspect services on RabbitMQ, and replay their parked messages" tool)
add_man_page(twolane-check twolane-check "check the exceptions that leave message handlers" analyzer archive)
if(TARGET twolane-clangd)
  add_man_page(twolane-clangd twolane-clangd "clangd with twolane's checks" analyzer)
endif()

set(find_package_files ${PROJECT_SOURCE_DIR}/cmake/twolane-config.cmake
  ${PROJECT_BINARY_DIR}/twolane-config-version.cmake)
include(debian.cmake)
include(archive.cmake)

set(CPACK_PACKAGE_CONTACT ${TWOLANE_MAINTAINER})
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_SOURCE_DIR}/choose-components.cmake)
include(CPack)
