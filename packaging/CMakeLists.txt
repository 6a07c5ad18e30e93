# Two components are installed: `library` for C++ programs, and `program`, of which CPack makes the
# packages.
add_subdirectory(library)
if(LINUX AND FIBRA_ENVIRONMENT AND TARGET fibra-python)
  add_subdirectory(python)
endif()
if(NOT FIBRA_GUI)
  install(TARGETS fibra-cli COMPONENT program)
  return()
endif()

set(CPACK_PACKAGE_NAME Fibra)
set(CPACK_PACKAGE_VENDOR "The Fibra project")
set(CPACK_PACKAGE_CONTACT "${CPACK_PACKAGE_VENDOR}")
set(CPACK_PACKAGE_DESCRIPTION
    "Import a table or open a data set, see its pattern, fit a CP or Tucker model
or compute an expression on the CPU or an NVIDIA GPU, read the components,
export a figure, and save it all as an HDF5 project.")
string(TOLOWER "fibra-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}" CPACK_PACKAGE_FILE_NAME)
set(CPACK_PACKAGE_DIRECTORY "${PROJECT_BINARY_DIR}/packages")
set(CPACK_INSTALL_CMAKE_PROJECTS "${PROJECT_BINARY_DIR}" Fibra program /)
set(CPACK_MONOLITHIC_INSTALL ON)
set(CPACK_VERBATIM_VARIABLES ON)

if(WIN32)
  add_subdirectory(windows)
elseif(APPLE)
  add_subdirectory(macos)
else()
  add_subdirectory(linux)
endif()
include(CPack)
