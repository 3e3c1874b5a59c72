file(GLOB sources CONFIGURE_DEPENDS syntax/*.cpp stap/*.cpp types/*.cpp program/*.cpp probes/*.cpp
     check/*.cpp builtins/*.cpp lower/*.cpp)

# One parser serves both dialects: their rules are joined to those of the expressions they share.
find_program(BISON bison REQUIRED)
find_program(RE2C re2c REQUIRED)
set(rules syntax/expression.y syntax/script.y stap/stap.y)
set(generated ${CMAKE_CURRENT_BINARY_DIR}/syntax)
file(MAKE_DIRECTORY ${generated})
list(TRANSFORM rules PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
add_custom_command(
  OUTPUT ${generated}/grammar.cpp ${generated}/grammar.h
  COMMAND ${CMAKE_COMMAND} -E cat ${rules} > grammar.y
  COMMAND ${BISON} -Wall -Wno-precedence -Werror --no-lines --header=grammar.h -o grammar.cpp grammar.y
  WORKING_DIRECTORY ${generated}
  DEPENDS ${rules})
add_custom_command(
  OUTPUT ${generated}/scanner.cpp
  COMMAND ${RE2C} --no-debug-info --no-generation-date -o ${generated}/scanner.cpp syntax/scanner.re
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  DEPENDS syntax/scanner.re)
set_source_files_properties(${generated}/grammar.cpp PROPERTIES COMPILE_OPTIONS
                                                                -Wno-unused-but-set-variable)

add_library(frontend STATIC ${sources} ${generated}/grammar.cpp ${generated}/scanner.cpp)
compile_by_folder(frontend)
target_link_libraries(frontend PUBLIC system stdlib)
