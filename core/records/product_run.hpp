#pragma once

#include <string>

namespace fibra {

/// How a product was computed.
struct ProductRun {
  std::string kernel;  ///< As people read it: "SpMM", "Tensor times matrix, by SpMM".
  bool onGpu = false;
  std::string device;  ///< The back end's description.
  std::string layout;
  bool streamed = false;  ///< The operands went through the device in panels.
  double prepareSeconds = 0;
  double computeSeconds = 0;
};

}  // namespace fibra
