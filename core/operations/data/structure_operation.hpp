#pragma once

#include "fibra/operations/operation.hpp"

namespace fibra {

Operation structureOperation();
Operation labelsOperation();

/// The tables of `structure`.
Table storageTable(const SparseTensor& tensor, std::optional<Index> block, const Job& job);
Table fibreTable(const SparseTensor& tensor, const Job& job);
Table tileTable(const SparseTensor& tensor, const Job& job);
Table layoutTable(const SparseTensor& tensor, std::size_t rank, const Devices& devices,
                  const Job& job);

/// A row for each label, with its position and its attributes.
Table positionTable(const Modes& modes, std::size_t mode, const AttributeList& attributes);

}  // namespace fibra
