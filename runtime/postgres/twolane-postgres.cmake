# The package's postgres component: the target twolane::postgres.

if(NOT TARGET PostgreSQL::PostgreSQL)
  find_package(PostgreSQL 14 QUIET)
endif()
if(NOT TARGET twolane::runtime)
  set(twolane_component_problem "The component 'postgres' needs the component 'runtime'")
elseif(NOT TARGET PostgreSQL::PostgreSQL)
  set(twolane_component_problem "The component 'postgres' needs PostgreSQL's libpq, 14 or later (Debian: libpq-dev)")
else()
  include(${CMAKE_CURRENT_LIST_DIR}/twolane-postgres-targets.cmake)
endif()
