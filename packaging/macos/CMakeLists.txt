# A disk image with Fibra.app. The bundle is laid out while installing, so build/bin is as on Linux.
find_package(Qt6 REQUIRED COMPONENTS Core)
find_package(Python3 REQUIRED COMPONENTS Interpreter)
if(NOT FIBRA_NOTICES_SCRIPT)
  set(FIBRA_NOTICES_SCRIPT "${CMAKE_CURRENT_SOURCE_DIR}/../notices.py")
endif()

set(contents Fibra.app/Contents)
set(programs fibra fibra-cli)
if(TARGET fibra-mpi)
  list(APPEND programs fibra-mpi)
endif()
# The environment's libraries name each other by @rpath, so they need no change.
set_target_properties(${programs} PROPERTIES INSTALL_RPATH @executable_path/../Frameworks)
set_target_properties(fibra_arrow PROPERTIES INSTALL_RPATH @loader_path)
install(TARGETS ${programs} fibra_arrow
        RUNTIME DESTINATION ${contents}/MacOS COMPONENT program
        LIBRARY DESTINATION ${contents}/Frameworks COMPONENT program)

configure_file(Info.plist.in Info.plist @ONLY)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/Info.plist" DESTINATION ${contents} COMPONENT program)
install(FILES fibra.icns qt.conf DESTINATION ${contents}/Resources COMPONENT program)
if(TARGET fibra-mpi)
  install(PROGRAMS ../linux/fibra-mpirun DESTINATION ${contents}/Resources/mpi/bin COMPONENT program)
endif()

list(TRANSFORM programs REPLACE ".+" "\"$<TARGET_FILE:\\0>\"" OUTPUT_VARIABLE program_files)
list(JOIN program_files " " program_files)
file(READ gather.cmake.in gather)
string(CONFIGURE "${gather}" gather @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS gather.cmake.in)
install(CODE "${gather}" COMPONENT program)

set(CPACK_GENERATOR DragNDrop PARENT_SCOPE)
set(CPACK_PACKAGE_FILE_NAME "fibra-${PROJECT_VERSION}-macos-${CMAKE_SYSTEM_PROCESSOR}" PARENT_SCOPE)
set(CPACK_PACKAGING_INSTALL_PREFIX / PARENT_SCOPE)
set(CPACK_DMG_VOLUME_NAME Fibra PARENT_SCOPE)
set(CPACK_DMG_FORMAT ULFO PARENT_SCOPE)
