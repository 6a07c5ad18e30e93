#pragma once

#include "fibra/table/import.hpp"
#include "fibra/table/sums/tally.hpp"

namespace fibra::table {

/// Drops the rare labels, gives the others and the bins their final indices, and lists the entries.
Imported assemble(Tally& tally, const Job& job);

}  // namespace fibra::table
