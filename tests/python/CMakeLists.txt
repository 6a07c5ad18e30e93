if(NOT TARGET fibra-python)
  fibra_skipped_test(python_module "The Python module is not built")
  return()
endif()

find_package(Python3 REQUIRED COMPONENTS Interpreter)
foreach(name IN ITEMS arrays frames operations projects)
  add_test(NAME python_${name} COMMAND Python3::Interpreter -B -X utf8 "${CMAKE_CURRENT_SOURCE_DIR}/python_${name}.py")
  set_tests_properties(python_${name} PROPERTIES
    TIMEOUT ${FIBRA_TEST_SECONDS} ENVIRONMENT "PYTHONPATH=${PROJECT_BINARY_DIR}/python")
endforeach()
