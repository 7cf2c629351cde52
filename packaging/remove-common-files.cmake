# Run by CPack before it makes the Debian packages. An install component holds all that it needs, but dpkg lets only one
# package own a file, so the others lose what twolane-common has.

set(common ${CPACK_TEMPORARY_DIRECTORY}/common)
file(GLOB_RECURSE files RELATIVE ${common} ${common}/*)
foreach(component IN ITEMS runtime tool analyzer)
  list(TRANSFORM files PREPEND ${CPACK_TEMPORARY_DIRECTORY}/${component}/ OUTPUT_VARIABLE copies)
  file(REMOVE ${copies})
  execute_process(COMMAND find ${CPACK_TEMPORARY_DIRECTORY}/${component} -type d -empty -delete
    COMMAND_ERROR_IS_FATAL ANY)
endforeach()
