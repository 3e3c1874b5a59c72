# Puts text files into the program, as C++ string literals: the standard library's scripts, and the
# pictures' JavaScript and style sheets.
#
#   embed_files(TARGET HEADER FUNCTION FILE...)
#
# makes a library that defines FUNCTION, which HEADER declares as giving a span of {path, text}. Paths
# are relative to the calling file. During the build, CMake runs this same file to write the source.
function(embed_files target header function)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/embedded.cpp)
  list(TRANSFORM ARGN PREPEND ${CMAKE_CURRENT_LIST_DIR}/ OUTPUT_VARIABLE paths)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} "-DFILES=${ARGN}" -DHEADER=${header} -DFUNCTION=${function}
            -DOUTPUT=${output} -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    WORKING_DIRECTORY ${CMAKE_CURRENT_LIST_DIR}
    DEPENDS ${paths} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    VERBATIM)
  add_library(${target} STATIC ${output})
endfunction()

if(CMAKE_SCRIPT_MODE_FILE)
  set(rows "")
  foreach(path IN LISTS FILES)
    file(READ ${path} text)
    string(APPEND rows "{\"${path}\", R\"embedded(${text})embedded\"},\n")
  endforeach()
  file(WRITE ${OUTPUT} "#include \"${HEADER}\"
using Files = decltype(corescope::${FUNCTION}());
Files corescope::${FUNCTION}() {
static constexpr Files::value_type files[] = {\n${rows}};
return files;
}\n")
endif()
