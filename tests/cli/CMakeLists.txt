foreach(name cli_test outputs_test)
  fibra_test(${name} SOURCES ${name}.cpp)
  target_compile_definitions(${name} PRIVATE FIBRA_CLI="$<TARGET_FILE:fibra-cli>")
  add_dependencies(${name} fibra-cli)
endforeach()

if(LINUX)
  find_package(Python3 REQUIRED COMPONENTS Interpreter)
  add_test(NAME out_of_memory
    COMMAND Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/out_of_memory.py" $<TARGET_FILE:fibra-cli>)
endif()
