fibra_layer(io_text PREFIX io
  SOURCES dlmc.cpp npy.hpp npy.cpp npy_header.hpp npy_header.cpp profile_files.hpp profile_files.cpp
          entry_lines.hpp entry_lines.cpp entry_reader.hpp entry_reader.cpp fields.hpp fields.cpp
          formats.hpp frostt.cpp label_files.hpp label_files.cpp matrix_market.cpp read.hpp read.cpp
          tensor_toolbox.cpp text_input.hpp text_input.cpp text_output.hpp text_output.cpp
          write.hpp write.cpp array_reader.hpp array_reader.cpp assembly.hpp assembly.cpp
          binary_tensors.cpp byte_input.hpp byte_input.cpp factor_rows.hpp factor_rows.cpp
          labelled_csv.cpp number_text.hpp splatt_model.cpp stored_array.hpp unicode.hpp unicode.cpp
          tenx_labels.hpp tenx_labels.cpp companions.hpp companions.cpp distinct_labels.hpp
          distinct_labels.cpp foreign_formats.cpp
  PUBLIC fibra::tensor
  PRIVATE FastFloat::fast_float nlohmann_json::nlohmann_json ZLIB::ZLIB)

fibra_layer(io_hdf5 PREFIX io
  SOURCES hdf5.hpp hdf5.cpp hdf5_items.hpp hdf5_items.cpp hdf5_timeline.hpp hdf5_timeline.cpp
          hdf5_version.hpp hdf5_version.cpp
          hdf5_lock.hpp hdf5_held_file.hpp hdf5_held_file.cpp
  PUBLIC fibra::tensor
  PRIVATE HighFive::Include HDF5::HDF5 nlohmann_json::nlohmann_json)

find_package(libzip REQUIRED)

fibra_layer(io_arrays PREFIX io
  SOURCES arrays/array_files.cpp arrays/array_files.hpp arrays/binsparse.cpp
          arrays/binsparse_descriptor.cpp arrays/binsparse_descriptor.hpp arrays/catalogue.cpp
          arrays/catalogue.hpp arrays/containers.hpp arrays/hdf5_contents.cpp
          arrays/hdf5_layouts.cpp arrays/hdf5_values.cpp arrays/hdf5_values.hpp arrays/layouts.cpp
          arrays/layouts.hpp
          arrays/hdf5_strings.cpp arrays/lzf_filter.cpp arrays/mat5_contents.cpp arrays/mat5_input.cpp arrays/mat5_input.hpp
          arrays/mat_write.cpp arrays/matlab.cpp arrays/npz_read.cpp arrays/npz_write.cpp
          arrays/stored_labels.cpp arrays/stored_labels.hpp arrays/zip_contents.cpp
          arrays/dataset_object.cpp arrays/netcdf_values.hpp arrays/netcdf_values.cpp
  PUBLIC fibra::io_text
  PRIVATE fibra::io_hdf5 HDF5::HDF5 libzip::zip nlohmann_json::nlohmann_json ZLIB::ZLIB)
fibra_optimize_lightly(fibra_io_arrays)
fibra_without_precompiled_headers(fibra_io_hdf5 fibra_io_arrays)
