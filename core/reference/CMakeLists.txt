fibra_layer(reference
  SOURCES reference_backend.hpp reference_backend.cpp reference_multiplier.hpp reference_multiplier.cpp
          factors.hpp reference_entries.cpp reference_tucker.cpp
  PUBLIC fibra::compute)
