file(GLOB sources CONFIGURE_DEPENDS attach/*.cpp builtins/*.cpp evaluate/*.cpp heat_map/*.cpp live/*.cpp maps/*.cpp output/*.cpp
     profiles/*.cpp python/*.cpp record/*.cpp recordings/*.cpp replay/*.cpp run/*.cpp script_tests/*.cpp stats/*.cpp symbols/*.cpp timeline/*.cpp unwind/*.cpp)
add_library(runtime STATIC ${sources} metrics/metric_names.cpp metrics/publisher.cpp
            metrics/running_totals.cpp)
compile_by_folder(runtime)
include(viewers.cmake)
target_link_libraries(runtime PUBLIC frontend viewers walker)
# This registers Python's half in the probe, as cli/features.cpp does its half in the runtime.
set(interpreter ${CMAKE_CURRENT_SOURCE_DIR}/python/frames.bpf.h)
add_subdirectory(unwind/walker)

pkg_check_modules(METRICS REQUIRED IMPORTED_TARGET prometheus-cpp-core libmicrohttpd zlib)
corescope_module(metrics metrics/server.cpp)
target_link_libraries(metrics PRIVATE PkgConfig::METRICS)

file(GLOB command_sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(corescope ${command_sources})
set_target_properties(corescope PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
compile_by_folder(corescope)
target_link_libraries(corescope PRIVATE runtime)
target_compile_definitions(corescope PRIVATE CORESCOPE_VERSION="${PROJECT_VERSION}")
install(TARGETS corescope RUNTIME DESTINATION bin COMPONENT program)

# The shipped tools are found by name in the build folder as in an installation.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/corescope)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/scripts ${PROJECT_BINARY_DIR}/share/corescope/tools SYMBOLIC)

pkg_check_modules(TRACECMD REQUIRED IMPORTED_TARGET libtracecmd)
corescope_module(recording replay/module/trace_file.cpp)
target_link_libraries(recording PRIVATE frontend PkgConfig::TRACECMD)
