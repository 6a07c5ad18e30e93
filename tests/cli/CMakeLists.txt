foreach(name cli_test outputs_test)
  fibra_test(${name} SOURCES ${name}.cpp)
  target_compile_definitions(${name} PRIVATE FIBRA_CLI="$<TARGET_FILE:fibra-cli>")
  add_dependencies(${name} fibra-cli)
endforeach()

find_package(Python3 REQUIRED COMPONENTS Interpreter)
add_test(NAME golden_json
  COMMAND Python3::Interpreter -B -X utf8 "${CMAKE_CURRENT_SOURCE_DIR}/golden.py" $<TARGET_FILE:fibra-cli>)
set_tests_properties(golden_json PROPERTIES SKIP_RETURN_CODE 77)

if(LINUX)
  add_test(NAME out_of_memory
    COMMAND Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/out_of_memory.py" $<TARGET_FILE:fibra-cli>)
endif()
