find_package(Boost REQUIRED COMPONENTS context CONFIG)

fibra_layer(emulator
  SOURCES emulator.hpp cuda_device.hpp cuda_host.hpp heap.hpp heap.cpp machine.hpp machine.cpp
          thread_block.hpp thread_block.cpp grid.cpp launch_calls.cpp memory_calls.cpp
          sort_calls.cpp stream_calls.cpp watcher.hpp work.hpp
  PUBLIC fibra::base
  PRIVATE Boost::context)
target_include_directories(fibra_emulator PRIVATE include)
set_target_properties(fibra_emulator PROPERTIES UNITY_BUILD OFF)

# fibra_emulate(TARGET file...): adds CUDA sources to the target, compiled for the emulator.
function(fibra_emulate target)
  target_sources(${target} PRIVATE ${ARGN})
  set_source_files_properties(${ARGN} PROPERTIES LANGUAGE CXX)
  target_include_directories(${target} BEFORE PRIVATE "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/include")
  # Kernels read numbers through vector types, whose alignment the emulator checks, and ask nvcc to
  # unroll loops.
  target_compile_options(${target} PRIVATE -fno-strict-aliasing -Wno-unknown-pragmas
    $<$<CONFIG:Sanitize>:-fno-sanitize=alignment>)
  target_link_libraries(${target} PRIVATE fibra::emulator)
endfunction()

# fibra_test_again(NAME TEST ENVIRONMENT variable=value... [CONFIGURATIONS name]): runs TEST's
# program once more, with other settings.
function(fibra_test_again name test)
  cmake_parse_arguments(PARSE_ARGV 2 again "" CONFIGURATIONS ENVIRONMENT)
  add_test(NAME ${name} COMMAND ${test} CONFIGURATIONS ${again_CONFIGURATIONS})
  get_test_property(${test} SKIP_REGULAR_EXPRESSION skipped)
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT "${again_ENVIRONMENT}" TIMEOUT ${FIBRA_TEST_SECONDS} SKIP_REGULAR_EXPRESSION "${skipped}")
endfunction()

# Link it in place of fibra::gpu.
add_library(fibra_gpu_emulated STATIC)
add_library(fibra::gpu_emulated ALIAS fibra_gpu_emulated)
get_target_property(device_sources fibra_gpu_host FIBRA_DEVICE_SOURCES)
fibra_emulate(fibra_gpu_emulated ${device_sources})
target_link_libraries(fibra_gpu_emulated PUBLIC fibra_gpu_host fibra::emulator)
fibra_warnings(fibra_gpu_emulated)

fibra_cli_program(fibra-cli-emulated fibra::gpu_emulated)

fibra_program(fibra-gpu-check-emulated SOURCES gpu_check_main.cpp
  LIBRARIES fibra::gpu_check fibra::gpu_emulated)
fibra_emulate(fibra-gpu-check-emulated ../../app/gpu_check/baseline_kernels.cu)

# One module under the names of both libraries, for fibra-gpu-check-emulated --libraries.
add_library(fibra_mock_peers MODULE mock_peers.cpp)
target_include_directories(fibra_mock_peers PRIVATE "${PROJECT_BINARY_DIR}/include/gpu_check")
fibra_warnings(fibra_mock_peers)
fibra_optimize_lightly(fibra_mock_peers)
foreach(name libcusparse.so.12 libcublas.so.13)
  add_custom_command(TARGET fibra_mock_peers POST_BUILD
    COMMAND "${CMAKE_COMMAND}" -E copy $<TARGET_FILE:fibra_mock_peers> mock/${name} VERBATIM)
endforeach()

fibra_test(emulator_test SOURCES emulator_test.cpp LIBRARIES fibra::gpu_emulated)
fibra_emulate(emulator_test broken_kernels.cu)

add_subdirectory(races)
