find_package(nlohmann_json REQUIRED)

# All but the kernels and main(), which tests/emulator replaces to build the program again.
fibra_layer(gpu_check EXCEPT "^main"
  PUBLIC fibra::compute nlohmann_json::nlohmann_json
  PRIVATE fibra::conformance fibra::cpu fibra::decompose fibra::io_arrays fibra::multiply
          ${CMAKE_DL_LIBS})
target_include_directories(fibra_gpu_check PUBLIC "${PROJECT_BINARY_DIR}/include/gpu")
fibra_optimize_lightly(fibra_gpu_check)
# Its tests link only the parts that need no GPU.
set_target_properties(fibra_gpu_check PROPERTIES UNITY_BUILD OFF)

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
