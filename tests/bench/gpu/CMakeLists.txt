# All but the kernels and main(), which tests/emulator replaces to build the program again.
fibra_layer(gpu_check
  SOURCES baseline_kernels.hpp baselines.hpp baselines.cpp check.hpp check.cpp cublas_peer.cpp
          cusparse_peer.cpp heats.hpp heats.cpp inputs.hpp inputs.cpp library.hpp measure.hpp
          measure.cpp method_bench.hpp method_bench.cpp peer_api.hpp peers.hpp product_bench.hpp
          product_bench.cpp race.hpp race.cpp report.hpp
  PRIVATE fibra::conformance fibra::cpu fibra::decompose fibra::io_text fibra::multiply
          ${CMAKE_DL_LIBS})
target_include_directories(fibra_gpu_check PUBLIC "${PROJECT_BINARY_DIR}/include/gpu")
target_link_libraries(fibra_gpu_check PUBLIC fibra::compute)
fibra_optimize_lightly(fibra_gpu_check)

# The headers of cuSPARSE and cuBLAS, where they are at hand, check peer_api.hpp.
find_path(FIBRA_PEER_HEADERS cusparse.h HINTS ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES}
          NO_DEFAULT_PATH)
if(NOT MSVC AND FIBRA_PEER_HEADERS AND EXISTS "${FIBRA_PEER_HEADERS}/cublas_v2.h")
  set_source_files_properties(cusparse_peer.cpp cublas_peer.cpp PROPERTIES
    COMPILE_DEFINITIONS FIBRA_PEER_HEADERS COMPILE_OPTIONS "-isystem;${FIBRA_PEER_HEADERS}")
endif()

if(NOT FIBRA_CUDA)
  return()
endif()

fibra_program(fibra-gpu-check SOURCES main.cpp baseline_kernels.cu
  LIBRARIES fibra::gpu_check fibra::gpu fibra_cuda)

if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  set(folder "${PROJECT_BINARY_DIR}/gpu-check")
  add_custom_command(OUTPUT "${folder}/fibra-gpu-check"
    COMMAND "${CMAKE_COMMAND}" "-DPROGRAM=$<TARGET_FILE:fibra-gpu-check>" "-DFOLDER=${folder}"
            "-DSTRIP=${CMAKE_STRIP}" "-DCMAKE_OBJDUMP=${CMAKE_OBJDUMP}"
            -P "${CMAKE_CURRENT_SOURCE_DIR}/portable.cmake"
    DEPENDS fibra-gpu-check portable.cmake
    COMMENT "Making the portable folder ${folder}"
    VERBATIM)
  add_custom_target(fibra-gpu-check-portable ALL DEPENDS "${folder}/fibra-gpu-check")
endif()
