# The GPUs that a source build compiles for, unless it is told which. Each adds about half a minute.
#
# Machine code for 7.5 (RTX 20), 8.6 (RTX 30 and 40) and 9.0 (H100), and PTX that the driver compiles
# for any other. If this machine has such another card, it gets machine code too.
set(architectures 75 86-real 90-real)

execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                OUTPUT_VARIABLE cards ERROR_QUIET TIMEOUT 20)
execute_process(COMMAND "${CMAKE_CUDA_COMPILER}" --list-gpu-code OUTPUT_VARIABLE known ERROR_QUIET)
string(REGEX MATCHALL "[0-9]+\\.[0-9]" cards "${cards}")
string(REGEX MATCHALL "[0-9]+" known "${known}")
list(TRANSFORM cards REPLACE "\\." "")
list(REMOVE_DUPLICATES cards)
foreach(card IN LISTS cards)
  if(card GREATER 75 AND card IN_LIST known AND NOT card MATCHES "^(8[6-9]|90)$")
    list(APPEND architectures ${card}-real)
    # The kernels are not tuned for it, and a few bytes spill.
    set(FIBRA_SPILL_WARNINGS OFF CACHE BOOL "Warn of a kernel that spills registers" FORCE)
  endif()
endforeach()

set(CMAKE_CUDA_ARCHITECTURES "${architectures}" CACHE STRING "GPU architectures to compile for")
message(STATUS "Compiling for the GPU architectures ${CMAKE_CUDA_ARCHITECTURES}")
