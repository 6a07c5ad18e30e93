#pragma once

#include "fibra/tensor/matrix.hpp"
#include "fibra/tensor/subset.hpp"

/// Joining modes by their labels. A label that one side lacks stands for absent cells there.
namespace fibra {

/// A mode, and what messages call the data or model that has it.
struct OwnedMode {
  Mode mode;
  std::string owner;
};

/// For modes whose labels differ. Throws if they have none in common, or if one has a label twice.
/// Adds a note on those that only one side has.
void checkLabels(const OwnedMode& first, const OwnedMode& second,
                 std::vector<std::string>& warnings);

/// With the labels of `first`, and then those that only `second` has.
Mode unitedMode(const Mode& first, const Mode& second);

/// Along modes with other labels. An entry whose label they lack is left out.
SparseTensor alongModes(const SparseTensor& tensor, const Modes& modes, const Job& job = {});

/// `rows` has one for each index of `to`. Those whose label `from` has become the factor's.
Matrix rowsAlong(const Matrix& factor, const Mode& from, const Mode& to, Matrix rows);

}  // namespace fibra
