if(TARGET fibra-gpu-check-archive)
  find_package(Python3 REQUIRED COMPONENTS Interpreter)
  add_test(NAME installed_gpu_check
    COMMAND Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/archive.py" "${PROJECT_BINARY_DIR}"
            "${FIBRA_ENVIRONMENT}")
  set_tests_properties(installed_gpu_check PROPERTIES TIMEOUT 600 SKIP_RETURN_CODE 77)
else()
  fibra_skipped_test(installed_gpu_check "the archive needs Linux, CUDA and the environment of ./run")
endif()

if(FIBRA_CUDA AND LINUX)
  add_test(NAME gpu_architectures
    COMMAND "${CMAKE_COMMAND}" "-DCMAKE_CUDA_COMPILER=${CMAKE_CUDA_COMPILER}"
            -P "${CMAKE_CURRENT_SOURCE_DIR}/architectures.cmake")
endif()

if(NOT TARGET fibra::gpu_emulated)
  fibra_skipped_test(gpu_check_tests "there is no emulator on this system")
  return()
endif()

# fibra_gpu_check_test(NAME SOURCE)
function(fibra_gpu_check_test name source)
  fibra_test(${name} SOURCES ${source} LIBRARIES fibra::gpu_check)
  target_compile_definitions(${name} PRIVATE
    FIBRA_BUILD="${PROJECT_BINARY_DIR}" FIBRA_SOURCE="${PROJECT_SOURCE_DIR}")
  add_dependencies(${name} fibra-cli-emulated fibra-gpu-check-emulated fibra_mock_peers)
endfunction()

fibra_gpu_check_test(gpu_check_test check_test.cpp)
if(LINUX)
  fibra_gpu_check_test(gpu_check_script_test script_test.cpp)
endif()
