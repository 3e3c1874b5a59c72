cmake_minimum_required(VERSION 3.25)

# CMake 3.31 wants the name of our target `codegen` for a feature that this project does not use.
if(POLICY CMP0171)
  cmake_policy(SET CMP0171 OLD)
endif()

include(llvm.cmake)
project(corescope VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
  set(CMAKE_CXX_FLAGS_RELEASE "-O2")
endif()

# The build folder has the shape of an installation, so modules are found the same way in both.
set(CORESCOPE_MODULE_DIR ${PROJECT_BINARY_DIR}/lib/corescope)

find_package(PkgConfig REQUIRED)
find_package(fmt REQUIRED)
option(CORESCOPE_TESTS "Build the tests" ON)

# A new compiler or library brings new warnings, and those must not stop a user's build. So they are
# errors only in a build that is made for testing, with the compiler that CI uses.
set(is_checked_build OFF)
if(CORESCOPE_TESTS AND CMAKE_CXX_COMPILER_ID STREQUAL Clang AND CMAKE_CXX_COMPILER_VERSION MATCHES ^19)
  set(is_checked_build ON)
endif()
option(CORESCOPE_WERROR "Treat warnings as errors" ${is_checked_build})
if(CORESCOPE_WERROR)
  set(werror -Werror)
endif()

add_compile_options(-Wall -Wextra ${werror} -Wno-missing-field-initializers -ffunction-sections
                    -fdata-sections)
add_link_options(LINKER:--gc-sections,--as-needed)
# A module finds a sanitizer's functions only when it is loaded.
if(NOT CMAKE_CXX_FLAGS MATCHES -fsanitize)
  add_link_options(LINKER:--no-undefined)
endif()
if(LLD AND CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  add_link_options(--ld-path=${LLD})
endif()
include_directories(${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})

include(folders.cmake)

# Stops at once, and not in the middle of the build, if a library without a pkg-config file is missing.
function(require_library name header)
  find_library(${name}_LIBRARY ${name} REQUIRED)
  find_path(${name}_HEADERS ${header} REQUIRED)
endfunction()

# A shared object that the program loads only in the runs that need it.
function(corescope_module name)
  add_library(${name} MODULE ${ARGN})
  set_target_properties(${name} PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY
                                                     ${CORESCOPE_MODULE_DIR})
  compile_by_folder(${name})
  target_link_options(${name} PRIVATE LINKER:--exclude-libs,ALL)
  install(TARGETS ${name} LIBRARY DESTINATION lib/corescope COMPONENT program)
endfunction()

include(embed.cmake)
add_subdirectory(system)
add_subdirectory(stdlib)
add_subdirectory(frontend)
add_subdirectory(codegen)
add_subdirectory(runtime)
add_subdirectory(packaging)

if(CORESCOPE_TESTS AND EXISTS ${PROJECT_SOURCE_DIR}/tests/CMakeLists.txt)
  enable_testing()
  add_subdirectory(tests)
endif()
