find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

# Holds main(). A program is this library and a GPU back end, in that order.
fibra_layer(cli
  PRIVATE fibra::devices CLI11::CLI11 nlohmann_json::nlohmann_json)
fibra_optimize_lightly(fibra_cli)
# Only it needs a GPU back end.
set_source_files_properties(program.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# fibra_cli_program(NAME GPU_LIBRARY): also the fibra-mpi that it starts, if there is MPI.
function(fibra_cli_program name gpu)
  set(empty "${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp")
  file(CONFIGURE OUTPUT "${empty}" CONTENT "")
  fibra_program(${name} SOURCES "${empty}" LIBRARIES fibra::cli fibra::devices ${gpu})
  if(TARGET fibra::mpi)
    string(REPLACE "-cli" "-mpi" twin ${name})
    fibra_program(${twin} SOURCES "${empty}" LIBRARIES fibra::mpi fibra::cli fibra::devices ${gpu})
    add_dependencies(${name} ${twin})
  endif()
endfunction()

fibra_cli_program(fibra-cli fibra::gpu)
