# Embeds every script of this folder in the program.
file(GLOB_RECURSE scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cs *.stp)
embed_files(stdlib stdlib/stdlib.h library_files ${scripts})
