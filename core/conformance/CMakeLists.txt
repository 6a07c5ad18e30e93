fibra_layer(conformance
  PUBLIC fibra::compute
  PRIVATE fibra::multiply fibra::reference)
fibra_optimize_lightly(fibra_conformance)
