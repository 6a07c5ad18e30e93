find_package(nlohmann_json REQUIRED)

# All but the kernels and main(), which tests/emulator replaces to build the program again.
fibra_layer(gpu_check
  SOURCES baseline_kernels.hpp baselines.hpp baselines.cpp check.hpp check.cpp cli.hpp cli.cpp
          cp_bench.hpp cp_bench.cpp cublas_peer.cpp cusparse_peer.cpp device_checks.hpp
          device_checks.cpp heats.hpp heats.cpp inputs.hpp inputs.cpp library.hpp measure.hpp
          measure.cpp method_bench.hpp method_bench.cpp options.hpp options.cpp peer_api.hpp
          peers.hpp product_bench.hpp product_bench.cpp race.hpp race.cpp report.hpp report.cpp
          run_bench.hpp run_bench.cpp run_inputs.hpp run_inputs.cpp run_jobs.hpp run_jobs.cpp
          start_bench.hpp start_bench.cpp whole_run.hpp whole_run.cpp
  PUBLIC fibra::compute nlohmann_json::nlohmann_json
  PRIVATE fibra::conformance fibra::cpu fibra::decompose fibra::io_arrays fibra::multiply
          ${CMAKE_DL_LIBS})
target_include_directories(fibra_gpu_check PUBLIC "${PROJECT_BINARY_DIR}/include/gpu")
fibra_optimize_lightly(fibra_gpu_check)

if(NOT FIBRA_CUDA)
  return()
endif()

# The headers of cuSPARSE and cuBLAS, where they are at hand, check peer_api.hpp.
find_path(FIBRA_PEER_HEADERS cusparse.h
          HINTS ENV FIBRA_PEER_HEADERS ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES} NO_DEFAULT_PATH)
if(NOT MSVC AND FIBRA_PEER_HEADERS AND EXISTS "${FIBRA_PEER_HEADERS}/cublas_v2.h")
  set(folders "${FIBRA_PEER_HEADERS}" ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
  list(TRANSFORM folders PREPEND -isystem)
  set_source_files_properties(cusparse_peer.cpp cublas_peer.cpp PROPERTIES
    COMPILE_DEFINITIONS FIBRA_PEER_HEADERS COMPILE_OPTIONS "${folders}")
else()
  message(STATUS "The headers of cuSPARSE and cuBLAS were not found: their declarations go unchecked")
endif()

fibra_program(fibra-gpu-check SOURCES main.cpp baseline_kernels.cu
  LIBRARIES fibra::gpu_check fibra::gpu fibra_cuda)

if(LINUX AND FIBRA_ENVIRONMENT)
  configure_file(archive.cmake.in archive.cmake @ONLY)
  add_custom_target(fibra-gpu-check-archive
    COMMAND "${CMAKE_COMMAND}" "-DARCHIVE=${PROJECT_BINARY_DIR}/fibra-gpu-check.tar.gz"
            -P "${CMAKE_CURRENT_BINARY_DIR}/archive.cmake"
    VERBATIM)
  add_dependencies(fibra-gpu-check-archive fibra-gpu-check fibra-cli)
endif()
