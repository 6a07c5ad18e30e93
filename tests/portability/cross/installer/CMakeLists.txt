# packaging/windows as it is, around stand-ins for the programs, the environment and Qt.
set(FIBRA_ENVIRONMENT "${CMAKE_CURRENT_BINARY_DIR}/environment")
set(FIBRA_NOTICES_SCRIPT "${CMAKE_CURRENT_SOURCE_DIR}/list_files.py")
set(FIBRA_FURTHER_DLL_FOLDER "$ENV{WINEPREFIX}/drive_c/windows/system32")
set(Qt6_DIR "${FIBRA_ENVIRONMENT}/cmake")
file(CONFIGURE OUTPUT "${Qt6_DIR}/Qt6Config.cmake" CONTENT
     "set(QT6_INSTALL_PREFIX \"${FIBRA_ENVIRONMENT}/Library\")\nset(QT6_INSTALL_PLUGINS plugins)\n")

foreach(path bin/needed bin/unneeded bin/vcruntime140 plugins/platforms/qwindows
             plugins/imageformats/qsvg plugins/iconengines/qsvgicon)
  cmake_path(GET path FILENAME name)
  cmake_path(GET path PARENT_PATH folder)
  add_library(${name} SHARED ../../module.cpp)
  set_target_properties(${name} PROPERTIES
    PREFIX "" RUNTIME_OUTPUT_DIRECTORY "${FIBRA_ENVIRONMENT}/Library/${folder}")
endforeach()
add_library(fibra_arrow MODULE ../../module.cpp)
foreach(name fibra fibra-cli)
  fibra_program(${name} SOURCES stand_in.cpp LIBRARIES needed)
endforeach()

install(FILES stand_in.cpp DESTINATION include COMPONENT library)
install(CODE "set(CMAKE_GET_RUNTIME_DEPENDENCIES_PLATFORM windows+pe)
              set(CMAKE_GET_RUNTIME_DEPENDENCIES_TOOL objdump)
              set(CMAKE_OBJDUMP \"${CMAKE_OBJDUMP}\")" COMPONENT program)
add_subdirectory("${root}/packaging/windows" windows)
# As packaging/CMakeLists.txt has them.
set(CPACK_PACKAGE_VENDOR "The Fibra project")
set(CPACK_INSTALL_CMAKE_PROJECTS "${PROJECT_BINARY_DIR}" Fibra program /)
set(CPACK_MONOLITHIC_INSTALL ON)
set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)

find_package(Python3 REQUIRED COMPONENTS Interpreter)
add_test(NAME installer_test
  COMMAND "${Python3_EXECUTABLE}" "${CMAKE_CURRENT_SOURCE_DIR}/installer_test.py"
  WORKING_DIRECTORY "${PROJECT_BINARY_DIR}")
set_tests_properties(installer_test PROPERTIES
  TIMEOUT 600 ENVIRONMENT "NSISCONFDIR=${CMAKE_CURRENT_SOURCE_DIR}")
