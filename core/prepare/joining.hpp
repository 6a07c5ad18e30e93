#pragma once

#include "fibra/prepare/steps.hpp"

namespace fibra::prepare {

/// The slices of `second` after those of `first`, along a mode in which they share no label. The
/// other modes are joined by label; what one side then lacks is unknown, unless both are sparse
/// with zeros for absent cells.
SparseTensor appended(const SparseTensor& first, const SparseTensor& second, std::size_t mode,
                      const Job& job);

/// With a new first mode, of this one label.
SparseTensor asSlice(const SparseTensor& tensor, const std::string& mode, const std::string& label,
                     const Job& job);

}  // namespace fibra::prepare
