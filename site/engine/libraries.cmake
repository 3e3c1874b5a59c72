# The C libraries that read recordings, from their sources in SOURCES, and the headers of the others.

# Emscripten has its own C library, so it must not see all of /usr/include. It gets links to the
# headers that our sources name: Linux's, those of libraries, and musl's for Linux's system calls.
set(headers ${PROJECT_BINARY_DIR}/headers)
file(MAKE_DIRECTORY ${headers})
string(REPLACE -gnu -musl musl_triplet ${HOST_TRIPLET})
foreach(path linux asm-generic ${HOST_TRIPLET}/asm ${musl_triplet}/sys bpf dwarf.h fmt gelf.h libelf.h
        libiberty Zycore Zydis)
  cmake_path(GET path FILENAME name)
  file(CREATE_LINK /usr/include/${path} ${headers}/${name} SYMBOLIC)
endforeach()
file(CREATE_LINK ${SOURCES}/libtraceevent/include/traceevent ${headers}/traceevent SYMBOLIC)
add_compile_options("SHELL:-idirafter ${headers}")

set(zlib adler32 compress crc32 deflate gzclose gzlib gzread gzwrite inffast inflate inftrees trees uncompr zutil)
list(TRANSFORM zlib REPLACE .+ ${SOURCES}/zlib/\\0.c)
file(GLOB zstd ${SOURCES}/libzstd/lib/common/*.c ${SOURCES}/libzstd/lib/*compress/*.c)
file(GLOB traceevent ${SOURCES}/libtraceevent/src/*.c)
set(tracecmd blk-hack compress compress-zlib compress-zstd filter filter-hash ftrace hash hooks input maps
    output plugin util)
list(TRANSFORM tracecmd REPLACE .+ ${SOURCES}/trace-cmd/lib/trace-cmd/trace-\\0.c)

add_library(recording_libraries STATIC ${zlib} ${zstd} ${traceevent} ${tracecmd})
target_compile_options(recording_libraries PRIVATE -w -std=gnu11 -Wno-implicit-function-declaration
                       -Wno-incompatible-pointer-types -Wno-int-conversion
                       "SHELL:-include ${CMAKE_CURRENT_SOURCE_DIR}/linux_calls.h")
target_compile_definitions(recording_libraries PRIVATE _GNU_SOURCE _LARGEFILE64_SOURCE HAVE_UNISTD_H
                           HAVE_ZLIB HAVE_ZSTD)
target_include_directories(
  recording_libraries SYSTEM
  PUBLIC ${SOURCES}/zlib ${SOURCES}/libzstd/lib ${headers}/traceevent ${SOURCES}/libtracefs/include
         ${SOURCES}/trace-cmd/include/trace-cmd
  PRIVATE ${SOURCES}/libtraceevent/include ${SOURCES}/trace-cmd/include ${SOURCES}/trace-cmd/lib/trace-cmd/include
          ${SOURCES}/trace-cmd/lib/trace-cmd/include/private ${SOURCES}/trace-cmd/tracecmd/include)
