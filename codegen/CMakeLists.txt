# The code generator: a module, so that LLVM never enters the tracing process. LLVM is linked
# statically, since loading its shared library would take longer than compiling a script.
find_program(LLVM_CONFIG llvm-config-19 REQUIRED)
function(ask_llvm_config result)
  execute_process(COMMAND ${LLVM_CONFIG} ${ARGN} OUTPUT_VARIABLE words COMMAND_ERROR_IS_FATAL ANY)
  separate_arguments(words UNIX_COMMAND "${words}")
  set(${result} ${words} PARENT_SCOPE)
endfunction()
ask_llvm_config(llvm_headers --includedir)
ask_llvm_config(llvm_libraries --link-static --libfiles bpfcodegen bpfasmparser linker)

file(GLOB sources CONFIGURE_DEPENDS *.cpp ir/*.cpp)
corescope_module(codegen ${sources})
target_include_directories(codegen SYSTEM PRIVATE ${llvm_headers})
target_link_libraries(codegen PRIVATE frontend walker ${llvm_libraries} z zstd)
