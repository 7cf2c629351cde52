# The last step of installing the archive: copies in the libraries that twolane-check loads, with their licences.

set(prefix $ENV{DESTDIR}${CMAKE_INSTALL_PREFIX})
set(program ${prefix}/bin/twolane-check)

# The C and C++ runtimes are left to the system.
file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${program} RESOLVED_DEPENDENCIES_VAR libraries
  PRE_EXCLUDE_REGEXES "^ld-" "^lib(c|dl|gcc_s|m|pthread|rt|stdc\\+\\+)\\.so")

file(MAKE_DIRECTORY ${prefix}/share/doc/twolane/licences)
foreach(library IN LISTS libraries)
  cmake_path(GET library FILENAME name)
  file(REAL_PATH ${library} file)
  file(COPY_FILE ${file} ${prefix}/lib/twolane/${name})
  execute_process(COMMAND patchelf --set-rpath $ORIGIN ${prefix}/lib/twolane/${name} COMMAND_ERROR_IS_FATAL ANY)

  # dpkg may know a file of /usr/lib as one of /lib.
  string(REGEX REPLACE "^/usr" "*" pattern ${file})
  execute_process(COMMAND dpkg-query --search ${pattern} OUTPUT_VARIABLE owner COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCH "^[^:]+" package ${owner})
  file(COPY_FILE /usr/share/doc/${package}/copyright ${prefix}/share/doc/twolane/licences/${package})
endforeach()
# Debian's copyright files refer to these.
file(COPY /usr/share/common-licenses DESTINATION ${prefix}/share/doc/twolane/licences)

execute_process(COMMAND patchelf --set-rpath $ORIGIN/../lib/twolane ${program} COMMAND_ERROR_IS_FATAL ANY)
