#pragma once

#include "fibra/distributed/inner_panel.hpp"
#include "fibra/distributed/source.hpp"

namespace fibra::distributed {

/// A matrix as a product takes it. A vector is one column.
struct Factor {
  Source source;
  bool transposed = false;

  Index rows() const { return source.shape[transposed ? 1 : 0]; }
  Index columns() const { return source.shape.size() == 1 ? 1 : source.shape[transposed ? 0 : 1]; }
};

struct Dealt {
  Weights weights;
  InnerPanel innerPanel;  ///< That of this process's number.
};

/// Each process reads a share of the sparse operands, and sends each entry to the process of its
/// inner tile. All call it.
Dealt dealStages(const Team& team, Ledger& ledger, const Factor& a, const Factor& b);

}  // namespace fibra::distributed
