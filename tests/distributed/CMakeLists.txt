if(NOT MPI_C_FOUND)
  fibra_skipped_test(cluster_test "MPI was not found")
  return()
endif()

add_executable(distributed_cases cases.cpp)
target_link_libraries(distributed_cases
  PRIVATE fibra::distributed fibra::cpu fibra::io_text fibra::multiply)
fibra_warnings(distributed_cases)
fibra_optimize_lightly(distributed_cases)

fibra_test(distributed_test SOURCES distributed_test.cpp mpirun.hpp LIBRARIES fibra::tiling)
target_compile_definitions(distributed_test
  PRIVATE FIBRA_MPIEXEC="${MPIEXEC_EXECUTABLE}" FIBRA_CASES="$<TARGET_FILE:distributed_cases>"
          FIBRA_MPI_PROGRAM="$<TARGET_FILE:fibra-mpi>")
add_dependencies(distributed_test distributed_cases fibra-mpi)

if(NOT LINUX)
  fibra_skipped_test(cluster_test "it watches processes through /proc")
  return()
endif()

fibra_test(cluster_test SOURCES cluster_test.cpp mpirun.hpp LIBRARIES fibra::operations fibra::cpu)
target_compile_definitions(cluster_test
  PRIVATE FIBRA_MPIEXEC="${MPIEXEC_EXECUTABLE}" FIBRA_BIN="$<TARGET_FILE_DIR:fibra-cli>"
          FIBRA_MPI_PROGRAM="$<TARGET_FILE:fibra-mpi>")
add_dependencies(cluster_test fibra-cli fibra-cli-emulated)

fibra_test(local_run_test SOURCES local_run_test.cpp mpirun.hpp)
target_compile_definitions(local_run_test
  PRIVATE FIBRA_MPIEXEC="${MPIEXEC_EXECUTABLE}" FIBRA_CLI="$<TARGET_FILE:fibra-cli>"
          FIBRA_MPI_PROGRAM="$<TARGET_FILE:fibra-mpi>")
add_dependencies(local_run_test fibra-cli)
