pkg_check_modules(SYSTEM_LIBRARIES REQUIRED IMPORTED_TARGET libbpf libelf libtraceevent zlib)
pkg_check_modules(MODULE_LIBRARIES REQUIRED libdw libdebuginfod liblzma libzstd)
require_library(iberty libiberty/demangle.h)
require_library(Zydis Zydis/Zydis.h)
require_library(pfm perfmon/pfmlib.h)

file(GLOB sources CONFIGURE_DEPENDS base/*.cpp arch/*.cpp binaries/*.cpp calls/*.cpp kernel/*.cpp)
add_library(system STATIC ${sources})
compile_by_folder(system)
target_link_libraries(system PUBLIC fmt::fmt PkgConfig::SYSTEM_LIBRARIES iberty Zydis)

add_subdirectory(binaries/modules)

corescope_module(zstd_stream base/zstd/module.cpp)
target_link_libraries(zstd_stream PRIVATE zstd)

corescope_module(processor_events kernel/processor_events/module.cpp)
target_link_libraries(processor_events PRIVATE pfm)
