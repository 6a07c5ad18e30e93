fibra_layer(decompose
  SOURCES als_state.hpp als_state.cpp cp_als.hpp cp_als.cpp pseudo_inverse.hpp pseudo_inverse.cpp
          match.hpp
  PUBLIC fibra::compute
  PRIVATE Eigen3::Eigen)
