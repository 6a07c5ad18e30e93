fibra_layer(project
  PUBLIC fibra::io_plain fibra::records
  PRIVATE fibra::decompose fibra::io_hdf5 nlohmann_json::nlohmann_json)
fibra_optimize_lightly(fibra_project)
