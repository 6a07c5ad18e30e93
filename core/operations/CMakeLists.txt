fibra_layer(operations
  SOURCES command.cpp cp_operation.hpp cp_operation.cpp devices.hpp devices.cpp device_choice.hpp device_choice.cpp
          export.hpp export.cpp input_files.hpp input_files.cpp
          compare_operation.hpp compare_operation.cpp operand.hpp operand.cpp placement.hpp placement.cpp
          product_operation.hpp product_operation.cpp parameter.hpp parameter.cpp read_operation.hpp read_operation.cpp
          system_report.hpp system_report.cpp
          import_operation.hpp import_operation.cpp import_parameters.cpp
          prepare_operation.hpp prepare_operation.cpp absent_cells.hpp absent_cells.cpp
          beside_data.cpp cells.hpp cells.cpp cp_parameters.cpp fitting.hpp fitting.cpp
          tucker_operation.hpp tucker_operation.cpp output_formats.hpp output_formats.cpp
          source_rows.hpp source_rows.cpp expression_operation.hpp expression_operation.cpp
          cluster_parameters.hpp cluster_parameters.cpp cluster_job.hpp cluster_job.cpp
          cluster_operation.hpp cluster_operation.cpp mpirun.hpp mpirun.cpp
  PUBLIC fibra::decompose fibra::expression fibra::project fibra::table
  PRIVATE fibra::io_arrays fibra::io_hdf5 fibra::multiply fibra::prepare)
fibra_optimize_lightly(fibra_operations)
set_source_files_properties(system_report.cpp PROPERTIES COMPILE_DEFINITIONS
  FIBRA_BUILT_CUDA="$<IF:$<BOOL:${FIBRA_CUDA}>,${CMAKE_CUDA_COMPILER_VERSION},none>")

if(MPI_C_FOUND)
  set(mpirun "${MPIEXEC_EXECUTABLE}")
endif()
set_source_files_properties(mpirun.cpp PROPERTIES COMPILE_DEFINITIONS FIBRA_BUILT_MPIRUN="${mpirun}")
