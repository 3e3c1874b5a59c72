# The corescope command, for a browser. The script `build`, beside this file, configures it.
#
# It is made of the product's own sources. The files that drive the running kernel are left out, and
# the files of this folder stand in for the few others that cannot work without Linux.
cmake_minimum_required(VERSION 3.25)

cmake_path(SET top NORMALIZE ${CMAKE_CURRENT_SOURCE_DIR}/../..)
file(STRINGS ${top}/CMakeLists.txt project_line REGEX "^project")
string(REGEX MATCH "[0-9.]+" version ${project_line})
project(engine VERSION ${version} LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# With MEMORY64=2, pointers and size_t have 64 bits, as on Linux, and the linker then lowers the
# module to the 32-bit memory that every browser has.
set(machine -Os -sMEMORY64=2 -fwasm-exceptions)
add_compile_options(${machine} -Wno-experimental)
# Optimising the whole module once more takes a minute, and makes it only a little smaller.
add_link_options(${machine} -O1 -Wno-experimental -Wno-version-check)

include(libraries.cmake)
include(${top}/folders.cmake)
include(${top}/embed.cmake)

add_compile_options(-Wall -Wextra -Werror -Wno-missing-field-initializers
                    "SHELL:-include ${CMAKE_CURRENT_SOURCE_DIR}/linux_calls.h")
add_compile_definitions(FMT_HEADER_ONLY _GNU_SOURCE)
include_directories(${top} ${PROJECT_BINARY_DIR})

# sources_of(VARIABLE FOLDER PATTERN... WITHOUT PATTERN...)
function(sources_of variable folder)
  cmake_parse_arguments(arg "" "" WITHOUT ${ARGN})
  list(TRANSFORM arg_UNPARSED_ARGUMENTS PREPEND ${top}/${folder}/)
  list(TRANSFORM arg_WITHOUT PREPEND ${top}/${folder}/)
  file(GLOB files CONFIGURE_DEPENDS ${arg_UNPARSED_ARGUMENTS})
  list(REMOVE_ITEM files ${arg_WITHOUT})
  set(${variable} ${files} PARENT_SCOPE)
endfunction()

sources_of(system_sources system base/*.cpp base/zstd/*.cpp arch/*.cpp binaries/*.cpp calls/*.cpp kernel/*.cpp
           WITHOUT base/child_process.cpp base/loadable_modules.cpp)
add_library(system STATIC ${system_sources})
compile_by_folder(system)
target_link_libraries(system PUBLIC recording_libraries)

add_subdirectory(${top}/stdlib stdlib)
add_subdirectory(${top}/frontend frontend)
include(${top}/runtime/viewers.cmake)

sources_of(runtime_sources runtime builtins/*.cpp cli/*.cpp evaluate/*.cpp heat_map/*.cpp output/*.cpp
           profiles/*.cpp recordings/*.cpp replay/*.cpp replay/module/*.cpp script_tests/*.cpp
           stats/*.cpp symbols/*.cpp timeline/*.cpp maps/kernel_map.cpp maps/dwell_map.cpp maps/local_map.cpp maps/shared_memory.cpp
           run/losses.cpp run/runner.cpp run/signals.cpp
           WITHOUT cli/info.cpp cli/second_run.cpp)

# Emscripten numbers its errors differently from Linux, so their names come from the host's C library.
add_custom_command(
  OUTPUT linux_names.c
  COMMAND ${HOST_COMPILER} ${CMAKE_CURRENT_SOURCE_DIR}/print_names.c -o print_names
  COMMAND ./print_names > linux_names.c
  DEPENDS print_names.c)

add_executable(engine ${runtime_sources} c_library.cpp child_process.cpp event_loop.cpp
               loadable_modules.cpp no_kernel.cpp linux_names.c)
compile_by_folder(engine)
target_compile_definitions(engine PRIVATE CORESCOPE_VERSION="${PROJECT_VERSION}")
target_link_libraries(engine PRIVATE frontend viewers)

file(GLOB tools CONFIGURE_DEPENDS ${top}/scripts/*)
set_target_properties(engine PROPERTIES SUFFIX .mjs RUNTIME_OUTPUT_DIRECTORY out
                      LINK_DEPENDS "${tools};${CMAKE_CURRENT_SOURCE_DIR}/absent.js")
target_link_options(
  engine PRIVATE -sMODULARIZE -sEXPORT_ES6 -sINVOKE_RUN=0 -sEXIT_RUNTIME -sENVIRONMENT=worker,node
  -sEXPORTED_RUNTIME_METHODS=callMain,FS,ENV -sALLOW_MEMORY_GROWTH -sSTACK_SIZE=8MB -sINITIAL_HEAP=16MB
  -sDYNAMIC_EXECUTION=0 LINKER:--wrap=open,--wrap=regexec -lworkerfs.js --js-library=${CMAKE_CURRENT_SOURCE_DIR}/absent.js
  --embed-file=${top}/scripts@/share/corescope/tools)
