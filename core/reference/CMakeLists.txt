fibra_layer(reference
  PUBLIC fibra::compute)
