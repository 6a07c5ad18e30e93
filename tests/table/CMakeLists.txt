fibra_test(cells_test SOURCES cells_test.cpp LIBRARIES fibra::table)
fibra_test(import_test SOURCES import_test.cpp LIBRARIES fibra::cpu fibra::operations)
fibra_test(dialects_test SOURCES dialects_test.cpp LIBRARIES fibra::operations)
fibra_test(defaults_test SOURCES defaults_test.cpp LIBRARIES fibra::operations)
fibra_test(source_rows_test SOURCES source_rows_test.cpp LIBRARIES fibra::cpu fibra::operations)

find_package(Python3 REQUIRED COMPONENTS Interpreter)
add_test(NAME import_beside_pandas
  COMMAND Python3::Interpreter -X utf8 "${CMAKE_CURRENT_SOURCE_DIR}/import_beside_pandas.py" $<TARGET_FILE:fibra-cli>)
set_tests_properties(import_beside_pandas PROPERTIES SKIP_RETURN_CODE 77)
