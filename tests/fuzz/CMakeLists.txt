# tests/fuzz/run builds this, with every file instrumented. Elsewhere it is only compiled, so that
# it is linted and cannot rot.
add_library(fuzz_targets OBJECT fuzz.cpp)
target_link_libraries(fuzz_targets PUBLIC frontend)
add_library(fuzz_file_targets OBJECT fuzz_files.cpp)
target_link_libraries(fuzz_file_targets PUBLIC runtime)
if(CMAKE_CXX_FLAGS MATCHES fuzzer-no-link)
  add_executable(fuzz)
  target_link_libraries(fuzz PRIVATE fuzz_targets)
  target_link_options(fuzz PRIVATE -fsanitize=fuzzer)

  # It stands at the top of the build folder, like the command, so that it finds the modules.
  add_executable(fuzz_files)
  set_target_properties(fuzz_files PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  target_link_libraries(fuzz_files PRIVATE fuzz_file_targets)
  target_link_options(fuzz_files PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzz_files xz zstd_stream)
endif()
