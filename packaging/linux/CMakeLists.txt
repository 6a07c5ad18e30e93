# The programs and their libraries lie apart in lib/fibra, with links from bin. So one tree serves
# as /usr, and as a folder that can be moved.
set(private lib/fibra)
set(id org.fibra.Fibra)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME program)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS system-libraries.txt)
file(STRINGS system-libraries.txt rows REGEX "^[^#]")
list(TRANSFORM rows REPLACE "^([^ ]+) +(.+)" "\\1" OUTPUT_VARIABLE debian_packages)
list(TRANSFORM rows REPLACE "^([^ ]+) +(.+)" "^\\2[.]so" OUTPUT_VARIABLE system_libraries)
list(TRANSFORM debian_packages REPLACE "^libc6$" "libc6 (>= 2.34)")

set(programs fibra fibra-cli)
if(TARGET fibra-mpi)
  list(APPEND programs fibra-mpi)
endif()

# install_link(TO NAME): a symbolic link, at a path below the prefix.
function(install_link to name)
  cmake_path(GET name PARENT_PATH folder)
  file(MAKE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/links/${folder}")
  file(CREATE_LINK ${to} "${CMAKE_CURRENT_BINARY_DIR}/links/${name}" SYMBOLIC)
  install(FILES "${CMAKE_CURRENT_BINARY_DIR}/links/${name}" DESTINATION ${folder})
endfunction()

if(FIBRA_ENVIRONMENT)
  # Not install(TARGETS), which leaves the current folder on the run path of the built programs.
  configure_file(bundle.cmake.in bundle.cmake @ONLY)
  install(SCRIPT "${CMAKE_CURRENT_BINARY_DIR}/bundle.cmake")
  # The bundled libstdc++ looks for the time zones here, and without them uses a copy that ages.
  install_link(/usr/share/zoneinfo ${private}/share/zoneinfo)
  install(FILES qt.conf DESTINATION ${private}/bin)
  if(TARGET fibra-mpi)
    install(PROGRAMS fibra-mpirun DESTINATION ${private}/bin)
    list(APPEND programs fibra-mpirun)
  endif()
else()
  set_target_properties(${programs} PROPERTIES
    INSTALL_RPATH "$ORIGIN/../lib" INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS ${programs} fibra_arrow
          RUNTIME DESTINATION ${private}/bin LIBRARY DESTINATION ${private}/lib)
endif()
foreach(program IN LISTS programs)
  install_link(../${private}/bin/${program} bin/${program})
endforeach()

set(desktop "${PROJECT_SOURCE_DIR}/resources/desktop")
configure_file("${desktop}/${id}.metainfo.xml.in" ${id}.metainfo.xml @ONLY)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/${id}.metainfo.xml" DESTINATION share/metainfo)
install(FILES "${desktop}/${id}.desktop" DESTINATION share/applications)
install(FILES "${desktop}/${id}.mime.xml" DESTINATION share/mime/packages RENAME ${id}.xml)
install(FILES "${PROJECT_SOURCE_DIR}/resources/icons/fibra.svg"
        DESTINATION share/icons/hicolor/scalable/apps RENAME ${id}.svg)
foreach(size 48 256)
  install(FILES "${desktop}/fibra-${size}.png"
          DESTINATION share/icons/hicolor/${size}x${size}/apps RENAME ${id}.png)
endforeach()
install(DIRECTORY "${PROJECT_SOURCE_DIR}/resources/sample" DESTINATION share/fibra)
install(DIRECTORY "${PROJECT_SOURCE_DIR}/docs" DESTINATION share/doc/fibra)
install(PROGRAMS add-to-desktop DESTINATION . COMPONENT archive EXCLUDE_FROM_ALL)
add_subdirectory(reference)

set(CPACK_GENERATOR DEB TGZ PARENT_SCOPE)
set(CPACK_STRIP_FILES ON PARENT_SCOPE)
set(CPACK_PROJECT_CONFIG_FILE "${CMAKE_CURRENT_SOURCE_DIR}/generators.cmake" PARENT_SCOPE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT PARENT_SCOPE)
set(CPACK_DEBIAN_PACKAGE_SECTION science PARENT_SCOPE)
list(JOIN debian_packages ", " depends)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "${depends}" PARENT_SCOPE)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "hicolor-icon-theme, shared-mime-info, tzdata" PARENT_SCOPE)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "openssh-client" PARENT_SCOPE)
