# The manual page, the shells' completions and the reference are written from the command line's own tables.
add_executable(fibra_reference_writer commands_page.cpp completions.cpp main.cpp manual_page.cpp reference.hpp)
target_link_libraries(fibra_reference_writer PRIVATE fibra::cli fibra::operations)
fibra_warnings(fibra_reference_writer)
fibra_optimize_lightly(fibra_reference_writer)

set(written fibra-cli.1.gz fibra-cli _fibra-cli fibra-cli.fish)
set(folders man/man1 bash-completion/completions zsh/vendor-completions fish/vendor_completions.d)
add_custom_command(OUTPUT ${written} commands.md COMMAND fibra_reference_writer ${written} commands.md
                   DEPENDS fibra_reference_writer)
add_custom_target(fibra_cli_reference ALL DEPENDS ${written})
set(page "${PROJECT_SOURCE_DIR}/docs/reference/commands.md")
add_custom_target(update-reference COMMAND "${CMAKE_COMMAND}" -E copy commands.md "${page}" DEPENDS commands.md)
add_test(NAME reference_is_current COMMAND "${CMAKE_COMMAND}" -E compare_files commands.md "${page}")
foreach(file folder IN ZIP_LISTS written folders)
  install(FILES "${CMAKE_CURRENT_BINARY_DIR}/${file}" DESTINATION share/${folder})
endforeach()
install(FILES fibra.1 DESTINATION share/man/man1)
