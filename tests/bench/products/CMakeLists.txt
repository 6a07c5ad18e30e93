find_package(CLI11 REQUIRED)
fibra_program(fibra-bench-products
  SOURCES contender.hpp graphblas.cpp layouts.hpp layouts.cpp library.hpp main.cpp mkl.cpp
          openblas.cpp race.hpp race.cpp tracing.hpp tracing.cpp
  LIBRARIES fibra::cpu fibra::decompose fibra::io_text fibra::multiply CLI11::CLI11 ${CMAKE_DL_LIBS})
fibra_optimize_lightly(fibra-bench-products)
# mkl.cpp answers one of MKL's own calls.
set_target_properties(fibra-bench-products PROPERTIES ENABLE_EXPORTS ON)
