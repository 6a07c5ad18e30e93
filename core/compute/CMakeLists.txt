fibra_layer(compute
  SOURCES backend.hpp memory_plan.hpp multiplier.hpp multiplier.cpp
          self_test.hpp self_test.cpp synthetic.hpp synthetic.cpp
  PUBLIC fibra::tensor)
