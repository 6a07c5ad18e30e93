fibra_layer(compute
  SOURCES backend.hpp compare_products.hpp compare_products.cpp memory_plan.hpp multiplier.hpp multiplier.cpp
          self_test.hpp self_test.cpp synthetic.hpp synthetic.cpp
  PUBLIC fibra::tensor)
