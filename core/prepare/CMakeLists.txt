fibra_layer(prepare
  PUBLIC fibra::tensor
  PRIVATE fibra::table)
