# The archive of twolane-check.

install(TARGETS twolane-check RUNTIME DESTINATION bin COMPONENT archive)
install(FILES ${find_package_files} ${PROJECT_SOURCE_DIR}/cmake/twolane-checks.cmake
  DESTINATION lib/cmake/twolane COMPONENT archive)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs/ DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT archive)
install(FILES copyright DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT archive)

# analyzer/indexer/database.cpp looks for Clang's builtin headers here.
get_filename_component(llvm_prefix ${Clang_DIR}/../../.. REALPATH)
install(DIRECTORY ${llvm_prefix}/lib/clang/${TWOLANE_LLVM_MAJOR}/include
  DESTINATION lib/twolane/clang/${TWOLANE_LLVM_MAJOR} COMPONENT archive)
install(SCRIPT bundle-libraries.cmake COMPONENT archive)

set(CPACK_PACKAGE_FILE_NAME twolane-check-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_ARCHIVE_ARCHIVE_FILE_NAME ${CPACK_PACKAGE_FILE_NAME})
set(CPACK_ARCHIVE_COMPONENT_INSTALL ON)
