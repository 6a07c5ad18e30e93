fibra_layer(operations
  PUBLIC fibra::decompose fibra::expression fibra::findings fibra::prepare fibra::project fibra::table
  PRIVATE fibra::io_arrays fibra::io_hdf5 fibra::multiply nlohmann_json::nlohmann_json)
fibra_optimize_lightly(fibra_operations)
set_source_files_properties(devices/system_report.cpp PROPERTIES COMPILE_DEFINITIONS
  FIBRA_BUILT_CUDA="$<IF:$<BOOL:${FIBRA_CUDA}>,${CMAKE_CUDA_COMPILER_VERSION},none>")

if(MPI_C_FOUND)
  set(mpirun "${MPIEXEC_EXECUTABLE}")
endif()
set_source_files_properties(cluster/mpirun.cpp PROPERTIES COMPILE_DEFINITIONS FIBRA_BUILT_MPIRUN="${mpirun}")
