# Finds a supported LLVM, with the headers of clang-tidy, and sets TWOLANE_LLVM_MAJOR and TWOLANE_CLANG_TIDY.

# In order of preference. twolane-clangd is built for the first two only.
set(twolane_llvm_versions 19 22 21 20 18)
string(CONCAT twolane_llvm_advice
  "On Debian, install clang-19 clang-tidy-19 libclang-19-dev libclang-cpp19-dev llvm-19-dev (or another version). "
  "Elsewhere, set Clang_DIR. To build the runtime alone, pass -DTWOLANE_BUILD_ANALYZER=OFF.")

# CMake's own search would take whichever LLVM is the system's default.
if(NOT Clang_DIR)
  foreach(major IN LISTS twolane_llvm_versions)
    foreach(prefix /usr/lib/llvm-${major} /usr/lib64/llvm${major} /usr/lib/llvm${major} ${CMAKE_PREFIX_PATH})
      if(NOT Clang_DIR AND EXISTS ${prefix}/include/clang-tidy/ClangTidyCheck.h AND IS_DIRECTORY ${prefix}/lib/clang/${major})
        set(Clang_DIR ${prefix}/lib/cmake/clang CACHE PATH "The directory that holds ClangConfig.cmake" FORCE)
      endif()
    endforeach()
  endforeach()
endif()
if(NOT Clang_DIR)
  message(FATAL_ERROR "The analyzer needs LLVM 18 to 22, and none was found. ${twolane_llvm_advice}")
endif()
if(NOT EXISTS ${Clang_DIR}/ClangConfig.cmake)
  message(FATAL_ERROR "Clang_DIR is ${Clang_DIR}, which has no ClangConfig.cmake. ${twolane_llvm_advice}")
endif()

# A cached LLVM_DIR would outlive a change of Clang_DIR.
get_filename_component(twolane_clang_dir ${Clang_DIR} REALPATH)
if(EXISTS ${twolane_clang_dir}/../llvm/LLVMConfig.cmake)
  get_filename_component(twolane_llvm_dir ${twolane_clang_dir}/../llvm ABSOLUTE)
  set(LLVM_DIR ${twolane_llvm_dir} CACHE PATH "The directory that holds LLVMConfig.cmake" FORCE)
endif()
find_package(Clang CONFIG REQUIRED)

if(NOT LLVM_VERSION_MAJOR IN_LIST twolane_llvm_versions)
  message(FATAL_ERROR "The analyzer needs LLVM 18 to 22, but Clang_DIR is LLVM ${LLVM_VERSION_MAJOR}. ${twolane_llvm_advice}")
endif()
if(NOT EXISTS ${CLANG_INCLUDE_DIRS}/clang-tidy/ClangTidyCheck.h)
  message(FATAL_ERROR "LLVM ${LLVM_VERSION_MAJOR} lacks the headers of clang-tidy. ${twolane_llvm_advice}")
endif()

set(TWOLANE_LLVM_MAJOR ${LLVM_VERSION_MAJOR} CACHE INTERNAL "The LLVM that the analyzer is built for")
set(TWOLANE_CLANG_TIDY ${LLVM_TOOLS_BINARY_DIR}/clang-tidy CACHE INTERNAL "The clang-tidy that can load the module")
message(STATUS "twolane: building the analyzer for LLVM ${LLVM_PACKAGE_VERSION}")
