fibra_layer(models PUBLIC fibra::records PRIVATE Eigen3::Eigen)
