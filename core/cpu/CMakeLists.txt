fibra_layer(cpu
  SOURCES ceilings.hpp ceilings.cpp cpu_backend.hpp cpu_backend.cpp simd_tiles.hpp
          # CP
          cpu_workspace.hpp cpu_workspace.cpp kernels.hpp kernels.cpp layout.hpp
          layout_choice.hpp layout_choice.cpp lean_layout.cpp row_sums.hpp row_sums.cpp
          sorted_layout.cpp split_layout.cpp tuples.hpp tuples.cpp
          factor_tables.hpp factor_tables.cpp
          # Poisson CP, unknown cells and Tucker
          entry_kernels.hpp entry_workspace.cpp poisson_kernels.cpp simd_packs.hpp solve_kernels.cpp
          tucker_kernels.hpp tucker_kernels.cpp tucker_workspace.cpp
          # Products
          dense_kernels.hpp dense_kernels.cpp dense_product.cpp eigen_product.cpp
          column_panels.hpp column_panels.cpp row_tasks.hpp row_tasks.cpp single_mttkrp.cpp
          masked_kernels.hpp masked_kernels.cpp masked_spgemm.cpp
          products.hpp products.cpp sparse_kernels.hpp sparse_kernels.cpp sparse_operand.cpp
          spgemm.cpp spgemm_kernels.hpp spgemm_kernels.cpp
  PUBLIC fibra::compute
  PRIVATE Eigen3::Eigen hwy::hwy)
# Highway compiles each file of kernels once for each instruction set, by including it by name.
target_include_directories(fibra_cpu PRIVATE .)
