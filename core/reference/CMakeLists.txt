fibra_layer(reference
  SOURCES reference_backend.hpp reference_backend.cpp reference_multiplier.hpp reference_multiplier.cpp
  PUBLIC fibra::compute)
