fibra_test(read_test SOURCES read_test.cpp LIBRARIES fibra::io_text)
fibra_test(write_test SOURCES write_test.cpp LIBRARIES fibra::compute fibra::io_text)
fibra_test(public_files_test SOURCES public_files_test.cpp LIBRARIES fibra::io_text)
fibra_test(dlmc_test SOURCES dlmc_test.cpp LIBRARIES fibra::io_text)

find_package(Python3 REQUIRED COMPONENTS Interpreter)
add_test(NAME exchange_with_numpy
  COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/exchange_with_numpy.py" $<TARGET_FILE:fibra-cli>)
set_tests_properties(exchange_with_numpy PROPERTIES SKIP_RETURN_CODE 77)
