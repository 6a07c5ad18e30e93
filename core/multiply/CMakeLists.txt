fibra_layer(multiply
  PUBLIC fibra::compute)
