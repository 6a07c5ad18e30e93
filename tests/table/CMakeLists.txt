fibra_test(cells_test SOURCES cells_test.cpp LIBRARIES fibra::table)
fibra_test(import_test SOURCES import_test.cpp LIBRARIES fibra::cpu fibra::operations)
fibra_test(dialects_test SOURCES dialects_test.cpp LIBRARIES fibra::operations)
fibra_test(defaults_test SOURCES defaults_test.cpp LIBRARIES fibra::operations)
fibra_test(source_rows_test SOURCES source_rows_test.cpp LIBRARIES fibra::cpu fibra::operations)

find_package(Python3 REQUIRED COMPONENTS Interpreter)
foreach(name IN ITEMS findings_commands import_beside_pandas model_commands pattern_commands preparing repeat_commands shapes_and_formats workbooks)
  add_test(NAME ${name}
    COMMAND Python3::Interpreter -B -X utf8 "${CMAKE_CURRENT_SOURCE_DIR}/${name}.py" $<TARGET_FILE:fibra-cli>)
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()
