find_library(CLANG_LIBRARY NAMES clang-${llvm_major} clang NAMES_PER_DIR HINTS ${llvm_library_folder}
             REQUIRED)
execute_process(COMMAND ${BPF_CLANG} -print-resource-dir OUTPUT_VARIABLE clang_resources
                OUTPUT_STRIP_TRAILING_WHITESPACE)
include_directories(SYSTEM ${llvm_headers})
set(base ${PROJECT_SOURCE_DIR}/system/base)

corescope_module(c_declarations clang_reader.cpp clang_types.cpp kernel_headers.cpp
                 ${base}/files.cpp ${base}/signal_names.cpp)
target_link_libraries(c_declarations PRIVATE ${CLANG_LIBRARY} fmt::fmt bpf)
target_compile_definitions(c_declarations PRIVATE CORESCOPE_CLANG_RESOURCES="${clang_resources}")

corescope_module(dwarf dwarf_convention.cpp dwarf_frames.cpp dwarf_functions.cpp dwarf_locations.cpp
                 dwarf_source.cpp dwarf_types.cpp ${base}/text.cpp)
target_link_libraries(dwarf PRIVATE dw elf fmt::fmt bpf)

corescope_module(source_lines source_frames.cpp)
target_link_libraries(source_lines PRIVATE dw)

corescope_module(debuginfod debuginfod_client.cpp)
target_link_libraries(debuginfod PRIVATE -ldebuginfod)

corescope_module(xz xz.cpp)
target_link_libraries(xz PRIVATE lzma)
