install(TARGETS cdrstore)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs/ ${PROJECT_SOURCE_DIR}/examples TYPE DOC OPTIONAL)
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/config/example.yaml alerts.yml
              cdrstore.yaml TYPE DOC OPTIONAL)

# Made while installing: the program prints the first two, and the unit names the final prefix.
set(made ${CMAKE_CURRENT_BINARY_DIR})
install(CODE "
  execute_process(COMMAND \"$<TARGET_FILE:cdrstore>\" manual OUTPUT_FILE \"${made}/cdrstore.1\"
                  COMMAND_ERROR_IS_FATAL ANY)
  execute_process(COMMAND \"$<TARGET_FILE:cdrstore>\" completion OUTPUT_FILE \"${made}/cdrstore\"
                  COMMAND_ERROR_IS_FATAL ANY)
  set(program \"${CMAKE_INSTALL_BINDIR}/cdrstore\")
  cmake_path(ABSOLUTE_PATH program BASE_DIRECTORY \"\${CMAKE_INSTALL_PREFIX}\")
  configure_file(\"${CMAKE_CURRENT_SOURCE_DIR}/cdrstore.service.in\" \"${made}/cdrstore.service\" @ONLY)
")
install(FILES ${made}/cdrstore.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${made}/cdrstore DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES ${made}/cdrstore.service DESTINATION lib/systemd/system)
