fibra_layer(decompose
  PUBLIC fibra::compute
  PRIVATE Eigen3::Eigen)
