find_package(utf8proc REQUIRED)

fibra_layer(io_plain PREFIX io EXCEPT "^(arrays|hdf5)"
  PUBLIC fibra::models
  PRIVATE FastFloat::fast_float nlohmann_json::nlohmann_json utf8proc::utf8proc ZLIB::ZLIB)

fibra_layer(io_hdf5 PREFIX io SOURCES hdf5
  PUBLIC fibra::models
  PRIVATE HighFive::Include HDF5::HDF5 nlohmann_json::nlohmann_json)

find_package(libzip REQUIRED)

fibra_layer(io_arrays PREFIX io SOURCES arrays
  PUBLIC fibra::io_plain
  PRIVATE fibra::io_hdf5 HDF5::HDF5 libzip::zip nlohmann_json::nlohmann_json ZLIB::ZLIB)
fibra_optimize_lightly(fibra_io_arrays)
fibra_without_precompiled_headers(fibra_io_hdf5 fibra_io_arrays)

# The library's name for `readFile` and the writers. That function reads the arrays too.
add_library(fibra_io_text INTERFACE)
add_library(fibra::io_text ALIAS fibra_io_text)
target_link_libraries(fibra_io_text INTERFACE fibra::io_arrays)
set_target_properties(fibra_io_text PROPERTIES EXPORT_NAME io_text FIBRA_HEADERS "")
