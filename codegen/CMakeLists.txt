# The code generator: a module, so that LLVM never enters the tracing process. LLVM is linked
# statically, since loading its shared library would take longer than compiling a script.
file(GLOB sources CONFIGURE_DEPENDS *.cpp ir/*.cpp maps/*.cpp)
corescope_module(codegen ${sources})
target_include_directories(codegen SYSTEM PRIVATE ${llvm_headers})
target_link_libraries(codegen PRIVATE frontend walker ${llvm_libraries} z zstd)
