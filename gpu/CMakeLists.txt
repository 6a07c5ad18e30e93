# The sources are in two groups, because tests/emulator builds the back end a second time:
# fibra_gpu_host never sees a CUDA header and is compiled once; FIBRA_DEVICE_SOURCES are compiled
# against CUDA here, and against the emulator there.
file(GLOB_RECURSE device_sources RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" CONFIGURE_DEPENDS *.cu)
list(APPEND device_sources runtime/device.cpp runtime/pool.cpp runtime/stream.cpp)

fibra_layer(gpu EXCEPT "\\.cpp$" PUBLIC fibra::compute)

fibra_find_code(host_sources "(hpp|cuh|without_cuda.cpp)$")
list(REMOVE_ITEM host_sources ${device_sources})
add_library(fibra_gpu_host OBJECT ${host_sources})
target_include_directories(fibra_gpu_host PUBLIC "$<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include/gpu>")
target_link_libraries(fibra_gpu_host PUBLIC fibra::compute)
fibra_warnings(fibra_gpu_host)
fibra_precompile(fibra_gpu_host optimized)
fibra_compile_in_batches(fibra_gpu_host)
list(TRANSFORM device_sources PREPEND "${CMAKE_CURRENT_SOURCE_DIR}/")
set_target_properties(fibra_gpu_host PROPERTIES FIBRA_DEVICE_SOURCES "${device_sources}")

if(NOT FIBRA_CUDA)
  target_sources(fibra_gpu PRIVATE without_cuda.cpp)
  set_target_properties(fibra_gpu_host PROPERTIES EXCLUDE_FROM_ALL ON)
  return()
endif()

find_package(CUDAToolkit REQUIRED)

# What a target with kernels links. nvcc prints each kernel's registers and spills.
add_library(fibra_cuda INTERFACE)
target_link_libraries(fibra_cuda INTERFACE CUDA::cudart_static)
target_compile_features(fibra_cuda INTERFACE cuda_std_20)
target_compile_options(fibra_cuda INTERFACE
  "$<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr;--resource-usage;-lineinfo>")
if(FIBRA_SPILL_WARNINGS)
  target_compile_options(fibra_cuda INTERFACE "$<$<COMPILE_LANGUAGE:CUDA>:-Xptxas=--warn-on-spills>")
endif()

target_sources(fibra_gpu PRIVATE ${device_sources})
target_link_libraries(fibra_gpu PRIVATE fibra_gpu_host fibra_cuda)
