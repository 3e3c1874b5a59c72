pkg_check_modules(SYSTEM_LIBRARIES REQUIRED IMPORTED_TARGET libbpf libelf libtraceevent zlib)

file(GLOB sources CONFIGURE_DEPENDS base/*.cpp arch/*.cpp binaries/*.cpp kernel/*.cpp)
add_library(system STATIC ${sources})
compile_by_folder(system)
target_link_libraries(system PUBLIC fmt::fmt PkgConfig::SYSTEM_LIBRARIES iberty Zydis)

add_subdirectory(binaries/modules)

corescope_module(zstd_stream base/zstd/module.cpp)
target_link_libraries(zstd_stream PRIVATE zstd)

corescope_module(processor_events kernel/processor_events/module.cpp)
target_link_libraries(processor_events PRIVATE pfm)

# The system calls that the C library's headers know, as lines of CALL(name).
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/unistd.c "#include <asm/unistd.h>\n")
list(TRANSFORM CMAKE_CXX_COMPILER_TARGET PREPEND --target= OUTPUT_VARIABLE target)
execute_process(COMMAND ${CMAKE_CXX_COMPILER} ${target} -x c -dM -E unistd.c
                WORKING_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR} OUTPUT_VARIABLE macros
                COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "#define __NR_[a-z0-9_]+" calls "${macros}")
list(FILTER calls EXCLUDE REGEX "__NR_(syscalls|arch_specific_syscall)$")
list(TRANSFORM calls REPLACE "#define __NR_(.*)" "CALL(\\1)\n")
list(JOIN calls "" calls)
file(CONFIGURE OUTPUT system_calls.inc CONTENT "${calls}")
target_link_libraries(system PUBLIC frontend)
