find_package(Qt6 REQUIRED COMPONENTS Core Test)

set(FIBRA_TEST_SECONDS 600 CACHE STRING "After which a test counts as hung")

fibra_precompiled_header(tests OPTIMIZE -Og LIBRARIES Qt6::Core HEADERS ${fibra_qt_core_headers})

# fibra_test(NAME SOURCES file... LIBRARIES library...): a Qt Test program, run by CTest.
# A program of which every case was skipped is reported as skipped.
function(fibra_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${test_SOURCES})
  target_link_libraries(${name} PRIVATE fibra::test_support Qt6::Test ${test_LIBRARIES})
  fibra_warnings(${name})
  fibra_fit_to_system(${name})
  fibra_use_qt(${name})
  fibra_optimize_lightly(${name})
  fibra_precompile(${name} tests)
  add_test(NAME ${name} COMMAND ${name})
  # Qt Test counts initTestCase and cleanupTestCase as two passes.
  set_tests_properties(${name} PROPERTIES
    TIMEOUT ${FIBRA_TEST_SECONDS} SKIP_REGULAR_EXPRESSION "Totals: [12] passed, 0 failed, [1-9][0-9]* skipped")
endfunction()

# fibra_skipped_test(NAME REASON): stands for a test that this build cannot hold.
function(fibra_skipped_test name reason)
  add_test(NAME ${name} COMMAND "${CMAKE_COMMAND}" -E echo "Skipped: ${reason}")
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION Skipped)
endfunction()

add_subdirectory(support)
add_subdirectory(base)
add_subdirectory(portability)
add_subdirectory(tensor)
add_subdirectory(cpu)
add_subdirectory(decompose)
add_subdirectory(io)
add_subdirectory(table)
add_subdirectory(prepare)
add_subdirectory(project)
add_subdirectory(operations)
add_subdirectory(cli)
add_subdirectory(distributed)
add_subdirectory(bench/expressions)
if(LINUX)
  add_subdirectory(bench/products)
endif()
# The emulator needs POSIX, and the extensions of GCC or Clang.
if(NOT WIN32)
  add_subdirectory(emulator)
endif()
add_subdirectory(gpu)
add_subdirectory(gpu_check)
add_subdirectory(expression)
add_subdirectory(view)
if(FIBRA_GUI)
  add_subdirectory(gui)
  add_subdirectory(bench/window)
endif()
# These need Clang's runtimes, and name symbols as the linkers of Linux do.
if(LINUX)
  add_subdirectory(fuzz)
  add_subdirectory(sanitize)
endif()
add_subdirectory(packaging)
