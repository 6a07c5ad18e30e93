fibra_layer(compute
  PUBLIC fibra::models fibra::records)
