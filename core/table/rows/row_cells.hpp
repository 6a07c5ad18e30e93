#pragma once

#include <functional>
#include <unordered_map>

#include "fibra/table/cells/coding.hpp"
#include "fibra/table/plan.hpp"
#include "fibra/tensor/mode.hpp"

namespace fibra::table {

/// Finds where the rows of an import went, among the labels that it made or some of them.
class RowCells {
 public:
  /// Also has the plan read labels as that import did. Throws if it has other modes.
  RowCells(Plan& plan, const Modes& modes);

  /// Calls `visit(row, cell)` for each used row whose labels the modes have.
  void forEach(const CodedBatch& coded,
               const std::function<void(std::uint32_t, std::span<Index>)>& visit) const;

 private:
  const Plan& plan_;
  std::vector<std::unordered_map<std::string_view, Index>> indexOf_;  ///< By mode and label.
};

}  // namespace fibra::table
