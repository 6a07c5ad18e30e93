find_package(Qt6 REQUIRED COMPONENTS Core Test)

# fibra_test(NAME SOURCES file... LIBRARIES library...): a Qt Test program, run by CTest.
# A program of which every case was skipped is reported as skipped.
function(fibra_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${test_SOURCES})
  target_link_libraries(${name} PRIVATE fibra::test_support Qt6::Test ${test_LIBRARIES})
  fibra_warnings(${name})
  fibra_use_qt(${name})
  fibra_optimize_lightly(${name})
  add_test(NAME ${name} COMMAND ${name})
  # Qt Test counts initTestCase and cleanupTestCase as two passes.
  set_tests_properties(${name} PROPERTIES
    TIMEOUT 600 SKIP_REGULAR_EXPRESSION "Totals: [12] passed, 0 failed, [1-9][0-9]* skipped")
endfunction()

add_subdirectory(support)
add_subdirectory(conformance)
add_subdirectory(tensor)
add_subdirectory(cpu)
add_subdirectory(decompose)
add_subdirectory(io)
add_subdirectory(project)
add_subdirectory(operations)
add_subdirectory(cli)
add_subdirectory(bench/gpu)
add_subdirectory(bench/products)
add_subdirectory(emulator)
add_subdirectory(gpu)
add_subdirectory(view)
if(FIBRA_GUI)
  add_subdirectory(gui)
endif()
