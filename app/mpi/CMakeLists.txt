# Holds main(). A program is this library and a GPU back end, in that order.
fibra_layer(mpi
  PRIVATE fibra::cli fibra::devices fibra::distributed fibra::io_hdf5 fibra::multiply)
fibra_optimize_lightly(fibra_mpi)
fibra_without_precompiled_headers(fibra_mpi)
set_source_files_properties(job_files.cpp PROPERTIES COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU,Clang>:-O2>)
