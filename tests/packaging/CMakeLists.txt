find_package(Python3 REQUIRED COMPONENTS Interpreter)
set(python Python3::Interpreter -B)

add_test(NAME bundling_scripts COMMAND ${python} "${CMAKE_CURRENT_SOURCE_DIR}/bundling_scripts.py")
add_test(NAME installed_library
  COMMAND ${python} "${CMAKE_CURRENT_SOURCE_DIR}/installed_library.py" "${CMAKE_COMMAND}" "${PROJECT_BINARY_DIR}"
          $<TARGET_FILE:fibra-cli> -G "${CMAKE_GENERATOR}" "-DCMAKE_MAKE_PROGRAM=${CMAKE_MAKE_PROGRAM}"
          "-DCMAKE_TOOLCHAIN_FILE=${CMAKE_TOOLCHAIN_FILE}" "-DFIBRA_ENVIRONMENT=${FIBRA_ENVIRONMENT}")
set_tests_properties(installed_library PROPERTIES TIMEOUT 600)

if(LINUX AND FIBRA_GUI AND FIBRA_ENVIRONMENT)
  add_test(NAME installed_tree
    COMMAND ${python} "${CMAKE_CURRENT_SOURCE_DIR}/installed_tree.py" "${PROJECT_BINARY_DIR}" "${FIBRA_ENVIRONMENT}")
  set_tests_properties(installed_tree PROPERTIES TIMEOUT 600 SKIP_RETURN_CODE 77)
endif()
