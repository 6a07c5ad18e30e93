#pragma once

#include "fibra/base/error.hpp"

namespace fibra {

/// A back end lacks a method altogether, as against the memory for it.
class NoKernels : public DoesNotFit {
 public:
  using DoesNotFit::DoesNotFit;
};

}  // namespace fibra
