# The stack walker, as BPF object files inside a library that the runtime and the code generator link.

# The parent folder sets `interpreter` to the part that reads an interpreter's frames: see interpreters.h.

# LLVM makes BTF from the debug information. The options for its back end keep it from making code
# that the verifier refuses; codegen/ir/backend.cpp gives the reasons.
set(flags --target=bpfel -mcpu=v3 -std=gnu23 -O2 -ffreestanding -fno-jump-tables -Wall -Wextra ${werror}
          -g -ffile-prefix-map=${PROJECT_SOURCE_DIR}/= -fdebug-compilation-dir=
          -D__${CMAKE_SYSTEM_PROCESSOR}__ -I${PROJECT_SOURCE_DIR}
          --sysroot=${CMAKE_SYSROOT}/ -idirafter ${CMAKE_SYSROOT}/usr/include/${CMAKE_LIBRARY_ARCHITECTURE}
          -include ${interpreter}
          -mllvm -enable-tail-merge=false -mllvm -disable-machine-cse -mllvm -disable-machine-licm
          -mllvm -disable-lsr -mllvm -disable-constant-hoisting)

function(add_walker name source)
  add_custom_command(
    OUTPUT ${name}.cpp
    COMMAND ${BPF_CLANG} ${flags} ${ARGN} -c ${CMAKE_CURRENT_SOURCE_DIR}/${source}
            -o ${name}.o -MD -MF ${name}.d -MT ${name}.cpp
    COMMAND ${CMAKE_COMMAND} -DNAME=${name} -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
    DEPENDS ${source} embed.cmake
    DEPFILE ${name}.d
    VERBATIM)
  target_sources(walker PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
endfunction()

add_library(walker STATIC)
set_target_properties(walker PROPERTIES UNITY_BUILD OFF)
add_walker(walker_maps walker_maps.bpf.c -Wno-unused-function)
add_walker(own_stack_walker walker.bpf.c)
add_walker(task_stack_walker walker.bpf.c -DOF_ANOTHER_TASK)
