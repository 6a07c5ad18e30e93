# The sources are in two groups, because tests/emulator builds the back end a second time:
# fibra_gpu_host never sees a CUDA header and is compiled once; FIBRA_DEVICE_SOURCES are compiled
# against CUDA here, and against the emulator there.
set(device_sources launchers.cu lists/launchers.cu methods/launchers.cu products/dense_launchers.cu
  products/sparse_launchers.cu products/spgemm_launchers.cu
  runtime/device.cpp runtime/pool.cpp runtime/sort.cu runtime/stream.cpp)

fibra_layer(gpu
  SOURCES gpu_backend.hpp blco_tensor.hpp budget.hpp ceilings.hpp device_tensor.hpp factors.hpp
          launchers.hpp link.hpp mirrors.hpp plan.hpp variants.hpp workspace.hpp
          blco/encode.hpp blco/layout.hpp blco/piece.hpp
          kernels/arguments.hpp kernels/arithmetic.cuh kernels/columns.cuh kernels/copy.cuh
          kernels/cross_product.cuh kernels/decode.cuh
          kernels/entry_model.cuh kernels/gram.cuh kernels/hals.cuh kernels/method_arguments.hpp
          kernels/masked_spgemm.cuh products/masked_plan.hpp
          kernels/mttkrp.cuh kernels/pack.cuh kernels/poisson.cuh kernels/product_arguments.hpp
          kernels/rode.cuh kernels/row_solve.cuh kernels/scan.cuh kernels/spgemm_bitmap.cuh
          kernels/spgemm_hash.cuh kernels/stage.cuh kernels/tall_product.cuh kernels/tile_sort.cuh
          kernels/transposing_sum.cuh kernels/ttmc.cuh kernels/update.cuh
          kernels/list_arguments.hpp kernels/reorder.cuh kernels/row_list.cuh
          lists/entry_sorter.hpp lists/launchers.hpp lists/list_plan.hpp lists/list_tensor.hpp
          methods/launchers.hpp methods/sorted_pieces.hpp methods/sorted_plan.hpp
          methods/sorted_tensor.hpp methods/workspaces.hpp
          products/conveyor.hpp products/launchers.hpp products/products.hpp
          products/sparse_plan.hpp products/sparse_tiles.hpp products/spgemm_panels.hpp
          products/spgemm_pass.hpp products/spgemm_pieces.hpp products/transfers.hpp
          runtime/check.hpp runtime/device.hpp runtime/launch.cuh runtime/memory.hpp
          runtime/pool.hpp runtime/sort.hpp runtime/stream.hpp
  PUBLIC fibra::compute)

add_library(fibra_gpu_host OBJECT
  gpu_backend.cpp blco_tensor.cpp ceilings.cpp factors.cpp link.cpp mirrors.cpp plan.cpp
  workspace.cpp runtime/memory.cpp blco/encode.cpp
  blco/layout.cpp lists/entry_sorter.cpp lists/list_plan.cpp lists/list_tensor.cpp
  methods/entry_workspace.cpp methods/sorted_pieces.cpp methods/sorted_plan.cpp
  methods/sorted_tensor.cpp methods/tucker_workspace.cpp
  products/conveyor.cpp products/dense_product.cpp
  products/masked_plan.cpp products/masked_spgemm.cpp
  products/multiplier.cpp products/sparse_operand.cpp products/sparse_plan.cpp
  products/sparse_tiles.cpp products/spgemm.cpp products/spgemm_panels.cpp
  products/spgemm_pass.cpp products/spgemm_pieces.cpp)
target_include_directories(fibra_gpu_host PUBLIC "$<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include/gpu>")
target_link_libraries(fibra_gpu_host PUBLIC fibra::compute)
fibra_warnings(fibra_gpu_host)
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
