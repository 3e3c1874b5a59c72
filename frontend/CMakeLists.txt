file(GLOB sources CONFIGURE_DEPENDS syntax/*.cpp stap/*.cpp types/*.cpp program/*.cpp probes/*.cpp
     probes/user/*.cpp advice/*.cpp events/*.cpp check/*.cpp builtins/*.cpp lower/*.cpp
     config/*.cpp imports/*.cpp driver/*.cpp filters/*.cpp notices/*.cpp)

find_program(BISON bison REQUIRED)
find_program(RE2C re2c REQUIRED)

# Makes the scanner and the parser of the dialect in `folder`. Its grammar is the shared expressions
# and the dialect's rules. The further arguments are lines that open its grammar.
function(add_parser folder rules)
  set(generated ${CMAKE_CURRENT_BINARY_DIR}/${folder})
  set(parts ${generated}/head.y ${CMAKE_CURRENT_SOURCE_DIR}/syntax/expression.y
            ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/${rules})
  file(CONFIGURE OUTPUT ${generated}/head.y
       CONTENT "%define api.namespace {corescope::${folder}}\n${ARGN}\n")
  add_custom_command(
    OUTPUT ${generated}/grammar.cpp ${generated}/grammar.h
    COMMAND ${CMAKE_COMMAND} -E cat ${parts} > grammar.y
    COMMAND ${BISON} -Wall -Wno-precedence ${werror} --no-lines --header=grammar.h -o grammar.cpp grammar.y
    WORKING_DIRECTORY ${generated}
    DEPENDS ${parts})
  add_custom_command(
    OUTPUT ${generated}/scanner.cpp
    COMMAND ${RE2C} --no-debug-info --no-generation-date -o ${generated}/scanner.cpp ${folder}/scanner.re
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    DEPENDS ${folder}/scanner.re)
  set_source_files_properties(
    ${generated}/grammar.cpp PROPERTIES COMPILE_OPTIONS -Wno-unused-but-set-variable
                                        COMPILE_DEFINITIONS DIALECT_NAMESPACE=corescope::${folder})
  set(sources ${sources} ${generated}/scanner.cpp ${generated}/grammar.cpp PARENT_SCOPE)
endfunction()
add_parser(syntax script.y)
add_parser(stap stap.y "%parse-param {corescope::stap::Script& script}")

add_library(frontend STATIC ${sources})
compile_by_folder(frontend)
target_link_libraries(frontend PUBLIC system stdlib)
