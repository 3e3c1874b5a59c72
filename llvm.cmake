# Finds LLVM 19, 20 or 21. It comes before the project, because it also chooses the compiler.
# -DLLVM_CONFIG=PATH names one of several installations.

# The programs run during the build, so a cross build must not take them from its sysroot.
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)

function(is_supported_llvm result program)
  execute_process(COMMAND ${program} --version OUTPUT_VARIABLE version)
  if(NOT version MATCHES "^(19|20|21)\\.")
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()
find_program(LLVM_CONFIG NAMES llvm-config-19 llvm-config-20 llvm-config-21 llvm-config
             VALIDATOR is_supported_llvm)
if(NOT LLVM_CONFIG)
  message(FATAL_ERROR "corescope needs LLVM 19, 20 or 21, with its headers and static libraries. "
                      "If one is installed, name it with -DLLVM_CONFIG=/path/to/llvm-config.")
endif()

function(ask_llvm_config result)
  execute_process(COMMAND ${LLVM_CONFIG} ${ARGN} OUTPUT_VARIABLE words COMMAND_ERROR_IS_FATAL ANY)
  separate_arguments(words UNIX_COMMAND "${words}")
  set(${result} ${words} PARENT_SCOPE)
endfunction()
ask_llvm_config(llvm_version --version)
string(REGEX MATCH "^[0-9]+" llvm_major ${llvm_version})
ask_llvm_config(llvm_programs --bindir)
ask_llvm_config(llvm_headers --includedir)
ask_llvm_config(llvm_library_folder --libdir)
ask_llvm_config(llvm_libraries --link-static --libfiles bpfcodegen bpfasmparser)

# A cross build finds the libraries at the same paths in its sysroot.
foreach(paths llvm_headers llvm_library_folder llvm_libraries)
  list(TRANSFORM ${paths} PREPEND "${CMAKE_SYSROOT}")
endforeach()

# Clang compiles the stack walker to BPF, with the same back end that scripts get.
find_program(BPF_CLANG clang-${llvm_major} PATHS ${llvm_programs} REQUIRED)
find_program(LLD NAMES ld.lld-${llvm_major} ld.lld PATHS ${llvm_programs})

# That Clang also compiles the rest, unless CXX names a compiler.
if(NOT DEFINED ENV{CXX})
  set(CMAKE_C_COMPILER ${BPF_CLANG} CACHE FILEPATH "The C compiler")
  find_program(CMAKE_CXX_COMPILER NAMES clang++-${llvm_major} clang++ PATHS ${llvm_programs} REQUIRED)
endif()
