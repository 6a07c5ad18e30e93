# Tiles and the cost model, which need no MPI.
fibra_layer(tiling PREFIX distributed
  SOURCES cost_model.hpp cost_model.cpp sparse_sum.hpp sparse_sum.cpp inner_panel.hpp inner_panel.cpp
          tile.hpp tile.cpp tiling.hpp tiling.cpp
  PUBLIC fibra::tensor)

if(NOT MPI_C_FOUND)
  return()
endif()

fibra_layer(distributed
  SOURCES arena.hpp arena.cpp ledger.hpp ledger.cpp mailbox.hpp mailbox.cpp
          resident_memory.hpp resident_memory.cpp source.hpp source.cpp team.hpp team.cpp
          # Products
          dealing.hpp dealing.cpp local_product.hpp local_product.cpp product.hpp product.cpp
          result_tiles.hpp result_tiles.cpp task_queue.hpp task_queue.cpp
          tile_pair.hpp tile_pair.cpp tile_store.hpp tile_store.cpp
          # CP
          cp.hpp cp.cpp cp_share.hpp cp_share.cpp
  PUBLIC fibra::tiling fibra::decompose MPI::MPI_C
  PRIVATE fibra::multiply)
target_compile_definitions(fibra_distributed PUBLIC OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
fibra_without_precompiled_headers(fibra_distributed)
