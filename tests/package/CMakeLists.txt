# The tests build this file in projects of their own. The target only gives lint its compile command.
add_library(twolane_package_service OBJECT EXCLUDE_FROM_ALL service/main.cpp)
target_link_libraries(twolane_package_service PRIVATE twolane::runtime)

set(environment
  CMAKE_COMMAND=${CMAKE_COMMAND}
  CMAKE_GENERATOR=${CMAKE_GENERATOR}
  CXX=${CMAKE_CXX_COMPILER}
  PYTHONDONTWRITEBYTECODE=1
  TWOLANE_BUILD=${PROJECT_BINARY_DIR}
  TWOLANE_VERSION=${PROJECT_VERSION})

foreach(name IN ITEMS find_package fetch_content)
  add_test(NAME package.${name} COMMAND ${TWOLANE_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.py)
  set_tests_properties(package.${name} PROPERTIES ENVIRONMENT "${environment}" LABELS package TIMEOUT 1200)
endforeach()

# It compiles the whole runtime, so it should not be the last to start.
set_tests_properties(package.fetch_content PROPERTIES COST 1000)

set(programs)
foreach(target IN ITEMS twolane_tool twolane-check twolane-clangd)
  if(TARGET ${target})
    list(APPEND programs $<TARGET_FILE:${target}>)
  endif()
endforeach()
if(programs)
  add_test(NAME package.version COMMAND ${TWOLANE_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/version_test.py ${programs})
  set_tests_properties(package.version PROPERTIES ENVIRONMENT "${environment}" LABELS package TIMEOUT 300)
endif()

function(add_component_test component dependency)
  if(TARGET twolane_${component})
    add_test(NAME package.${component} COMMAND ${TWOLANE_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/component_test.py
      ${component} ${dependency} ${${dependency}_DIR})
    set_tests_properties(package.${component} PROPERTIES
      ENVIRONMENT "${environment}" LABELS "package;${component}" TIMEOUT 1200)
  endif()
endfunction()
add_component_test(prometheus prometheus-cpp)
add_component_test(postgres PostgreSQL)
add_component_test(sqlite SQLite3)
add_component_test(otel opentelemetry-cpp)
