fibra_layer(tensor
  PUBLIC fibra::base)
