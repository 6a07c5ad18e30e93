fibra_layer(decompose
  SOURCES algebra.hpp algebra.cpp pseudo_inverse.hpp pseudo_inverse.cpp iteration.hpp iteration.cpp
          empty_slices.hpp empty_slices.cpp start_rows.hpp start_rows.cpp
          # CP
          cp_als.hpp cp_als.cpp cp_checks.hpp cp_checks.cpp cp_solver.hpp cp_solver.cpp
          cp_start.hpp cp_start.cpp cp_methods.hpp als_state.hpp als_state.cpp
          least_squares.cpp poisson.cpp completion.cpp
          # Tucker
          tucker.hpp tucker.cpp tucker_methods.hpp hooi.cpp tucker_completion.cpp
          core_walk.hpp core_walk.cpp
          # Diagnostics
          core_consistency.hpp core_consistency.cpp match.hpp match.cpp
          rank_choice.hpp rank_choice.cpp
  PUBLIC fibra::compute
  PRIVATE Eigen3::Eigen)
