fibra_layer(expression
  SOURCES # The language
          tokens.hpp tokens.cpp lineage.hpp
  PUBLIC fibra::compute
  PRIVATE fibra::multiply hwy::hwy)
