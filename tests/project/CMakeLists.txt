fibra_test(project_test SOURCES project_test.cpp LIBRARIES fibra::compute fibra::io_hdf5 fibra::project)
fibra_test(keeping_test SOURCES keeping_test.cpp LIBRARIES fibra::operations)

find_package(Python3 REQUIRED COMPONENTS Interpreter)
add_test(NAME read_with_h5py
  COMMAND Python3::Interpreter -X utf8 "${CMAKE_CURRENT_SOURCE_DIR}/read_with_h5py.py" $<TARGET_FILE:fibra-cli>)
set_tests_properties(read_with_h5py PROPERTIES SKIP_RETURN_CODE 77)
if(UNIX)
  add_test(NAME breaking_projects
    COMMAND Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/breaking.py" $<TARGET_FILE:fibra-cli>)
endif()
