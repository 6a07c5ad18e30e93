fibra_layer(multiply
  SOURCES multiply.hpp multiply.cpp matching.hpp matching.cpp outline.hpp outline.cpp result_size.hpp result_size.cpp
          unfolding.hpp unfolding.cpp
  PUBLIC fibra::compute)
