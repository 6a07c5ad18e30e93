fibra_layer(view
  PUBLIC fibra::models
  PRIVATE FastFloat::fast_float)
