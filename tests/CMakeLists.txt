set(twolane_scripts ${PROJECT_SOURCE_DIR}/scripts)

include(broker_fixture.cmake)

if(TWOLANE_BUILD_RUNTIME)
  foreach(folder IN ITEMS support docs unit fuzz integration examples package scripts)
    add_subdirectory(${folder})
  endforeach()
endif()
