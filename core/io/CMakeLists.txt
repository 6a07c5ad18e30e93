fibra_layer(io_text PREFIX io
  SOURCES dlmc.cpp npy.hpp npy.cpp npy_header.hpp npy_header.cpp profile_files.hpp profile_files.cpp
          entry_lines.hpp entry_lines.cpp entry_reader.hpp entry_reader.cpp fields.hpp fields.cpp
          formats.hpp frostt.cpp label_files.hpp label_files.cpp matrix_market.cpp read.hpp read.cpp
          tensor_toolbox.cpp text_input.hpp text_input.cpp text_output.hpp text_output.cpp
          write.hpp write.cpp
  PUBLIC fibra::tensor
  PRIVATE FastFloat::fast_float nlohmann_json::nlohmann_json TBB::tbb ZLIB::ZLIB)

fibra_layer(io_hdf5 PREFIX io
  SOURCES hdf5.hpp hdf5.cpp hdf5_items.hpp hdf5_items.cpp hdf5_timeline.hpp hdf5_timeline.cpp
  PUBLIC fibra::tensor
  PRIVATE HighFive::Include HDF5::HDF5 nlohmann_json::nlohmann_json)
