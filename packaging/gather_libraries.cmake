# Included while installing on Windows and macOS.
#
# fibra_gather_libraries(
#   PROGRAMS file... MODULES file...   what needs the libraries, as it was built
#   INTO folder                        where they go, under the install prefix, as do the other INTOs
#   SEARCH folder... SYSTEM regex...   where DLLs are, and the names and paths of the system's own
#   ALSO file...                       libraries to take in any case
#   PLUGINS path... PLUGINS_FROM folder PLUGINS_INTO folder
#   NOTICES_INTO folder NOTICES_COMMAND word...)
function(fibra_gather_libraries)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "INTO;PLUGINS_FROM;PLUGINS_INTO;NOTICES_INTO"
                        "PROGRAMS;MODULES;SEARCH;SYSTEM;ALSO;PLUGINS;NOTICES_COMMAND")
  set(plugins)
  foreach(plugin IN LISTS arg_PLUGINS)
    cmake_path(GET plugin PARENT_PATH kind)
    list(APPEND plugins "${arg_PLUGINS_FROM}/${plugin}")
    file(INSTALL "${arg_PLUGINS_FROM}/${plugin}"
         DESTINATION "${CMAKE_INSTALL_PREFIX}/${arg_PLUGINS_INTO}/${kind}")
  endforeach()

  # This fails if a library cannot be found.
  file(GET_RUNTIME_DEPENDENCIES RESOLVED_DEPENDENCIES_VAR libraries
       EXECUTABLES ${arg_PROGRAMS} MODULES ${arg_MODULES} ${plugins} DIRECTORIES ${arg_SEARCH}
       PRE_EXCLUDE_REGEXES ${arg_SYSTEM} POST_EXCLUDE_REGEXES ${arg_SYSTEM})
  list(APPEND libraries ${arg_ALSO})
  file(INSTALL ${libraries} DESTINATION "${CMAKE_INSTALL_PREFIX}/${arg_INTO}" FOLLOW_SYMLINK_CHAIN)

  set(folder "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/${arg_NOTICES_INTO}")
  file(MAKE_DIRECTORY "${folder}")
  execute_process(COMMAND ${arg_NOTICES_COMMAND} --output "${folder}/NOTICES.txt"
                          ${libraries} ${plugins}
                  COMMAND_ERROR_IS_FATAL ANY)
endfunction()
