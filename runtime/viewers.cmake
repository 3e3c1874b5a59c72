# Embeds the pictures' JavaScript and style sheets in the program.
file(GLOB viewers CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_LIST_DIR} ${CMAKE_CURRENT_LIST_DIR}/*/*.css
     ${CMAKE_CURRENT_LIST_DIR}/*/*.js)
embed_files(viewers runtime/output/viewer_files.h viewer_files ${viewers})
