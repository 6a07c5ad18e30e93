find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

# Holds main(). A program is this library and a GPU back end, in that order.
fibra_layer(cli
  SOURCES command_help.hpp command_line.hpp command_line.cpp
          commands.hpp commands.cpp
          computing.hpp computing.cpp evaluating.hpp evaluating.cpp importing.hpp importing.cpp
          main.cpp program.hpp program.cpp model_queries.hpp model_queries.cpp model_report.cpp
          outputs.hpp outputs.cpp report.hpp report.cpp terminal.hpp terminal.cpp
  PRIVATE fibra::devices CLI11::CLI11 nlohmann_json::nlohmann_json)
fibra_optimize_lightly(fibra_cli)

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
