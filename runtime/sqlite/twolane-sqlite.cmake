# The package's sqlite component: the target twolane::sqlite.

if(NOT TARGET SQLite::SQLite3)
  find_package(SQLite3 3.36 QUIET)
endif()
if(NOT TARGET twolane::runtime)
  set(twolane_component_problem "The component 'sqlite' needs the component 'runtime'")
elseif(NOT TARGET SQLite::SQLite3)
  set(twolane_component_problem "The component 'sqlite' needs SQLite3, 3.36 or later (Debian: libsqlite3-dev)")
else()
  include(${CMAKE_CURRENT_LIST_DIR}/twolane-sqlite-targets.cmake)
endif()
