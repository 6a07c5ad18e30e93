fibra_test(read_test SOURCES read_test.cpp LIBRARIES fibra::io_text)
fibra_test(write_test SOURCES write_test.cpp LIBRARIES fibra::compute fibra::io_text)
fibra_test(public_files_test SOURCES public_files_test.cpp LIBRARIES fibra::io_text)
fibra_test(dlmc_test SOURCES dlmc_test.cpp LIBRARIES fibra::io_text)
fibra_test(round_trip_test SOURCES round_trip_test.cpp LIBRARIES fibra::operations)
fibra_test(other_tools_test SOURCES other_tools_test.cpp LIBRARIES fibra::operations)

find_package(Python3 REQUIRED COMPONENTS Interpreter)
foreach(name exchange_with_numpy exchange_with_scipy exchange_with_h5py hostile_files public_arrays)
  add_test(NAME ${name}
    COMMAND Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/${name}.py" $<TARGET_FILE:fibra-cli>)
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()
