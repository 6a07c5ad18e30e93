fibra_program(fibra-bench-expressions SOURCES main.cpp
  LIBRARIES fibra::cpu fibra::expression fibra::io_text fibra::multiply)
