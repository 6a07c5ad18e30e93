# What ./run sanitize races builds.
add_custom_target(fibra_race_tests)

# The detector takes the place of ThreadSanitizer's library, so it cannot be beside a sanitizer.
if(NOT LINUX OR NOT CMAKE_CXX_COMPILER_ID STREQUAL GNU OR CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  fibra_skipped_test(races_test "the race detector needs GCC on Linux, and no sanitizer")
  set_tests_properties(races_test PROPERTIES LABELS races)
  return()
endif()

fibra_layer(race_detector PREFIX emulator/races
  SOURCES access.hpp buffers.hpp buffers.cpp detector.hpp detector.cpp finding.hpp finding.cpp
          hooks.cpp pinned_watch.hpp pinned_watch.cpp shadow.hpp shadow.cpp stream_order.hpp
          stream_order.cpp symbols.hpp symbols.cpp thread_order.hpp thread_order.cpp
  PUBLIC fibra::emulator)
set_source_files_properties(symbols.cpp PROPERTIES COMPILE_DEFINITIONS FIBRA_ADDR2LINE="${CMAKE_ADDR2LINE}")

# fibra_emulate_with_races(TARGET file...): like fibra_emulate, but the .cu files tell the detector
# of each access. A finding's line comes from a return address, so no call may become a jump,
# nor two calls one.
function(fibra_emulate_with_races target)
  fibra_emulate(${target} ${ARGN})
  list(FILTER ARGN INCLUDE REGEX "\\.cu$")
  set_property(SOURCE ${ARGN} PROPERTY COMPILE_OPTIONS -O2 -g1 -fsanitize=thread
    --param=tsan-instrument-func-entry-exit=0 -fno-optimize-sibling-calls
    --param=max-crossjump-edges=0 --param=max-tail-merge-iterations=0
    -Wno-unused-command-line-argument) # clang-tidy has no use for --param.
  target_link_libraries(${target} PRIVATE fibra::race_detector)
endfunction()

# Link it in place of fibra::gpu, and the program runs under the detector.
add_library(fibra_gpu_races STATIC)
add_library(fibra::gpu_races ALIAS fibra_gpu_races)
fibra_emulate_with_races(fibra_gpu_races ${device_sources})
target_link_libraries(fibra_gpu_races PUBLIC fibra_gpu_host fibra::emulator)
fibra_warnings(fibra_gpu_races)
# The linters see these files in fibra_gpu_emulated.
set_target_properties(fibra_gpu_races PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

file(CONFIGURE OUTPUT empty.cpp CONTENT "")
fibra_program(fibra-cli-races-emulated SOURCES "${CMAKE_CURRENT_BINARY_DIR}/empty.cpp"
  LIBRARIES fibra::cli fibra::devices fibra::gpu_races)

fibra_test(races_test SOURCES races_test.cpp LIBRARIES fibra::gpu_races fibra::reference)
fibra_emulate_with_races(races_test racy_kernels.cu)
fibra_without_precompiled_headers(races_test)

fibra_test(races_program_test SOURCES program_test.cpp)
target_compile_definitions(races_program_test PRIVATE FIBRA_RACES_CLI="$<TARGET_FILE:fibra-cli-races-emulated>")
add_dependencies(races_program_test fibra-cli-races-emulated)

fibra_test(races_conformance_test SOURCES ../../gpu/conformance_test.cpp
  LIBRARIES fibra::gpu_races fibra::conformance)
set_tests_properties(races_conformance_test PROPERTIES ENVIRONMENT FIBRA_TEST_VARIANTS=automatic)
fibra_test_again(races_conformance_h100_test races_conformance_test
  ENVIRONMENT FIBRA_TEST_VARIANTS=automatic FIBRA_EMULATOR_DEVICE=h100)
# Only ./run sanitize asks for this configuration.
fibra_test_again(races_forced_test races_conformance_test CONFIGURATIONS Races
  ENVIRONMENT FIBRA_TEST_VARIANTS=forced)
fibra_test_again(races_forced_h100_test races_conformance_test CONFIGURATIONS Races
  ENVIRONMENT FIBRA_TEST_VARIANTS=forced FIBRA_EMULATOR_DEVICE=h100)

get_directory_property(tests TESTS)
set_tests_properties(${tests} PROPERTIES LABELS races FAIL_REGULAR_EXPRESSION "checked 0 accesses")
add_dependencies(fibra_race_tests races_test races_program_test races_conformance_test)
