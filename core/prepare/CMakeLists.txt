fibra_layer(prepare
  SOURCES selection.hpp selection.cpp steps.hpp steps.cpp
  PUBLIC fibra::tensor
  PRIVATE fibra::table)
