# The three test programs and the workloads that they trace. docs/testing.md describes them.
find_package(GTest REQUIRED)

# Tests spend their time waiting for the command, so optimising them only lengthens the build.
add_compile_options(-O0)

# Each file in workloads/ is a program, with the debug information and frames that probes look for.
add_custom_target(workloads)
file(GLOB workload_sources CONFIGURE_DEPENDS workloads/*.cpp)
foreach(source IN LISTS workload_sources)
  get_filename_component(name ${source} NAME_WE)
  add_executable(workload_${name} ${source})
  set_target_properties(workload_${name} PROPERTIES
    OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/workloads)
  target_compile_options(workload_${name} PRIVATE -g -fno-omit-frame-pointer)
  add_dependencies(workloads workload_${name})
endforeach()
add_subdirectory(workloads/optimised)

add_library(harness STATIC
  harness/expectation.cpp harness/needs.cpp harness/process.cpp harness/script_case.cpp)
compile_by_folder(harness)
target_link_libraries(harness PUBLIC GTest::gmock GTest::gtest)

function(add_test_program name)
  add_executable(${name} ${ARGN})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  compile_by_folder(${name})
  target_link_libraries(${name} PRIVATE harness)
  add_test(NAME ${name} COMMAND ${name})
endfunction()

file(GLOB_RECURSE unit_sources CONFIGURE_DEPENDS unit/*.cpp)
add_test_program(unit_tests ${unit_sources} harness/main.cpp)
target_link_libraries(unit_tests PRIVATE frontend runtime rapidcheck)

file(GLOB_RECURSE kernel_sources CONFIGURE_DEPENDS kernel/*.cpp property/*.cpp)
add_test_program(kernel_tests ${kernel_sources} harness/main.cpp)
target_link_libraries(kernel_tests PRIVATE fmt::fmt rapidcheck)

add_test_program(script_tests harness/script_tests.cpp harness/doc_examples.cpp)

add_dependencies(kernel_tests workloads)
add_dependencies(script_tests workloads)

add_subdirectory(fuzz)
