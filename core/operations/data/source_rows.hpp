#pragma once

#include "fibra/operations/operation.hpp"
#include "fibra/table/rows/row_search.hpp"

namespace fibra {

/// The imported table that a data set is, or was prepared from by steps that keep its modes and
/// their labels. Null if there is none.
const Item* importBehind(const Item& data, const Project& project);

/// The rows of the imported files that went into the wanted cells of a data set with `modes`.
/// Throws if a file has changed.
table::SourceRows sourceRows(const Item& imported, const Modes& modes,
                             const table::CellFilter& wanted, std::size_t most,
                             const Job& job = {});

Operation sourceRowsOperation();

}  // namespace fibra
