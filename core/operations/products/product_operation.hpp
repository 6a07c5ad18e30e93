#pragma once

#include "fibra/operations/operation.hpp"

/// An estimate counts a sparse result's entries, which loads the data and can take seconds.
namespace fibra {

/// A · B. For a tensor A: times the vector or matrix B along a mode.
Operation multiplyOperation();
/// S ∘ (X · Yᵀ), at the entries of S.
Operation sddmmOperation();

}  // namespace fibra
