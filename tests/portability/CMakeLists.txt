# Part of the ordinary build, and of the cross builds that ./run beside this file makes.
add_library(fibra_test_module MODULE module.cpp)
set_target_properties(fibra_test_module PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/$<IF:$<PLATFORM_ID:Windows>,bin,lib>")

fibra_program(platform_test
  SOURCES checks.hpp platform_checks.hpp platform_test.cpp file_checks.cpp process_checks.cpp
  LIBRARIES fibra::base)
fibra_optimize_lightly(platform_test)
add_dependencies(platform_test fibra_test_module)
target_link_directories(platform_test PRIVATE "${PROJECT_BINARY_DIR}/lib")
target_compile_definitions(platform_test
  PRIVATE FIBRA_TEST_MODULE="$<TARGET_FILE_NAME:fibra_test_module>")
add_test(NAME platform_test COMMAND platform_test)
# Shorter than its children sleep: one that is left running makes it fail by this limit.
set_tests_properties(platform_test PROPERTIES TIMEOUT 300)

# Natively tests/cpu and tests/expression cover the kernels, so these are there for the linters.
add_library(fibra_thread_loops OBJECT EXCLUDE_FROM_ALL thread_loops.cpp)
target_include_directories(fibra_thread_loops PRIVATE "${PROJECT_BINARY_DIR}/include/base")
if(TARGET fibra::cpu)
  add_library(fibra_usual_caches OBJECT EXCLUDE_FROM_ALL usual_caches.cpp)
  target_include_directories(fibra_usual_caches PRIVATE "${PROJECT_BINARY_DIR}/include/cpu")
  fibra_program(kernels_test SOURCES kernels_test.cpp
    LIBRARIES fibra::conformance fibra::cpu fibra::expression)
  fibra_optimize_lightly(kernels_test)
  set_target_properties(kernels_test PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
