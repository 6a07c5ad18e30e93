fibra_test(expression_property_test
  SOURCES naive.hpp naive.cpp random_case.hpp random_case.cpp property_test.cpp
  LIBRARIES fibra::cpu fibra::expression fibra::gpu_emulated)
fibra_test(expression_language_test SOURCES fixture.hpp language_test.cpp
  LIBRARIES fibra::cpu fibra::expression)
fibra_test(expression_optimizer_test SOURCES fixture.hpp optimizer_test.cpp
  LIBRARIES fibra::cpu fibra::expression fibra::gpu_emulated fibra::io_text fibra::multiply)
