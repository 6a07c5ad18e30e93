fibra_layer(io_text PREFIX io EXCEPT "^(arrays|hdf5)"
  PUBLIC fibra::models
  PRIVATE FastFloat::fast_float nlohmann_json::nlohmann_json ZLIB::ZLIB)

fibra_layer(io_hdf5 PREFIX io SOURCES hdf5
  PUBLIC fibra::models
  PRIVATE HighFive::Include HDF5::HDF5 nlohmann_json::nlohmann_json)

find_package(libzip REQUIRED)

fibra_layer(io_arrays PREFIX io SOURCES arrays
  PUBLIC fibra::io_text
  PRIVATE fibra::io_hdf5 HDF5::HDF5 libzip::zip nlohmann_json::nlohmann_json ZLIB::ZLIB)
fibra_optimize_lightly(fibra_io_arrays)
fibra_without_precompiled_headers(fibra_io_hdf5 fibra_io_arrays)
