fibra_layer(table
  SOURCES preview.hpp spec.hpp spec.cpp
  PUBLIC fibra::tensor)
