fibra_layer(models PUBLIC fibra::tensor PRIVATE Eigen3::Eigen)
