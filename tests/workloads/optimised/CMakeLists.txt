# Programs and a library as distributions ship them: optimised, and without frame pointers.
add_compile_options(-O2 -fomit-frame-pointer)
add_executable(frameless frameless.cpp)
add_executable(jumper jumper.cpp)
add_executable(leaker leaker.cpp)
add_executable(contender contender.cpp)
add_executable(slow_server slow_server.cpp)
add_library(frameless_library MODULE library.cpp)
set_target_properties(frameless jumper leaker contender slow_server frameless_library PROPERTIES PREFIX ""
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/workloads
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/workloads)
add_dependencies(workloads frameless jumper leaker contender slow_server frameless_library)
