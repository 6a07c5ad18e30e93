set(gpu fibra::gpu_emulated)
if(NOT TARGET ${gpu})
  set(gpu fibra::gpu)
  add_compile_definitions(FIBRA_NO_EMULATOR)
endif()

fibra_test(expression_property_test
  SOURCES naive.hpp naive.cpp random_case.hpp random_case.cpp property_test.cpp
  LIBRARIES fibra::cpu fibra::expression ${gpu})
fibra_test(expression_language_test SOURCES fixture.hpp language_test.cpp
  LIBRARIES fibra::cpu fibra::expression)
fibra_test(expression_cells_test SOURCES fixture.hpp cells_test.cpp
  LIBRARIES fibra::cpu fibra::expression)
fibra_test(expression_optimizer_test SOURCES fixture.hpp optimizer_test.cpp
  LIBRARIES fibra::cpu fibra::expression ${gpu} fibra::io_text fibra::multiply)
