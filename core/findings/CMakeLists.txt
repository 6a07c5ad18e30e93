fibra_layer(findings
  PUBLIC fibra::view
  PRIVATE fibra::decompose Eigen3::Eigen)
