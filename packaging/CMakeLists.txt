# What is installed beside the program and its modules.
install(FILES completion.bash DESTINATION share/bash-completion/completions RENAME corescope)
install(DIRECTORY vim/ DESTINATION share/vim/vimfiles)
install(FILES prometheus/corescope@.service DESTINATION lib/systemd/system)
install(FILES prometheus/prometheus.yml DESTINATION share/doc/corescope/examples)
install(FILES ${PROJECT_SOURCE_DIR}/README.md DESTINATION share/doc/corescope)
# The tutorial names docs/ and recordings/ as they lie in the checkout, and runs scripts of the first.
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs ${PROJECT_SOURCE_DIR}/recordings
        DESTINATION share/doc/corescope)
install(PROGRAMS ${PROJECT_SOURCE_DIR}/docs/lessons/exercise ${PROJECT_SOURCE_DIR}/docs/lessons/slowcalls.cs
        DESTINATION share/doc/corescope/docs/lessons)

# These run at install time, when the prefix is known.
install(CODE [[
  get_filename_component(prefix "${CMAKE_INSTALL_PREFIX}/" ABSOLUTE)
  set(root "$ENV{DESTDIR}${prefix}")]])
install(SCRIPT install_tools.cmake)
install(SCRIPT install_manual.cmake)
