fibra_test(cli_test SOURCES cli_test.cpp)
target_compile_definitions(cli_test PRIVATE FIBRA_CLI="$<TARGET_FILE:fibra-cli>")
add_dependencies(cli_test fibra-cli)

if(LINUX)
  find_package(Python3 REQUIRED COMPONENTS Interpreter)
  add_test(NAME out_of_memory
    COMMAND Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/out_of_memory.py" $<TARGET_FILE:fibra-cli>)
endif()
