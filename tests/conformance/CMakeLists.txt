fibra_layer(conformance
  SOURCES kernel_cases.cpp mttkrp_cases.cpp product_cases.hpp suite.hpp suite.cpp
          tensor_product_cases.cpp
  PUBLIC fibra::compute
  PRIVATE fibra::multiply fibra::reference)
fibra_optimize_lightly(fibra_conformance)
