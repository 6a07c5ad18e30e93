fibra_test(expression_property_test
  SOURCES naive.hpp naive.cpp random_case.hpp random_case.cpp property_test.cpp
  LIBRARIES fibra::cpu fibra::expression fibra::gpu_emulated)
