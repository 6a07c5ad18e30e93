#include <algorithm>
#include <cmath>

#include "fibra/base/formatted.hpp"
#include "fibra/table/attributes/attributes.hpp"
#include "fibra/table/attributes/label_cells.hpp"
#include "fibra/table/rows/row_cells.hpp"
#include "fibra/table/sources/stream.hpp"
#include "fibra/tensor/subset.hpp"

namespace fibra::table {
namespace {

/// More unused columns than this are the values of a wide table.
constexpr std::size_t kMostColumnsTried = 100;

struct Carried {
  std::size_t mode;
  std::string column;
  bool asked;  ///< Otherwise it is dropped at its first conflict.
  LabelCells cells;

  bool lives() const { return asked || !cells.hasConflicts(); }
};

std::vector<Carried> carriedFor(const Plan& plan, const Modes& modes,
                                std::span<const CarriedColumn> columns) {
  const Plan::File& first = plan.files[0];
  std::vector<Carried> all;
  const auto add = [&](std::size_t mode, std::size_t column, bool asked) {
    const std::string& name = first.facts.columns[column].name;
    all.push_back({mode, name, asked, {name, modes[mode].length}});
  };
  for (const auto& [mode, column] : columns) {
    if (!column.empty()) {
      add(mode, plan.open(first.part)->find(column), true);
      continue;
    }
    if (plan.spec.shaping.isWide() || first.facts.columns.size() > kMostColumnsTried)
      throw Error("The table is wide. Name the columns to take as attributes.");
    for (std::size_t n = 0; n < modes.size(); ++n) {
      const int shared = plan.spec.modes[n].shared;
      if (n != mode && (shared == 0 || shared != plan.spec.modes[mode].shared)) continue;
      for (std::size_t c = 0; c < first.facts.columns.size(); ++c) {
        if (std::ranges::count(std::span(first.columnOf).subspan(plan.useOfMode(0)), c) == 0)
          add(n, c, false);
      }
    }
  }
  return all;
}

void gather(const Plan& plan, const RowCells& rows, std::vector<Carried>& carried, const Job& job) {
  for (const Plan::File& file : plan.files) {
    const std::unique_ptr<Source> source = plan.open(file.part);
    std::set<std::size_t> read(file.wanted.begin(), file.wanted.end());
    std::vector<std::optional<std::size_t>> columnOf;
    for (const Carried& each : carried) {
      if (const auto& column = columnOf.emplace_back(source->lookUp(each.column)))
        read.insert(*column);
    }
    const auto take = [&](const CodedBatch& coded, Batch& batch, double fraction) {
      job.throwIfStopped();
      job.report({"Reading the attributes", fraction});
      std::vector<Cells> cells(carried.size());
      for (std::size_t k = 0; k < carried.size(); ++k) {
        if (columnOf[k] && carried[k].lives()) batch.read(*columnOf[k], cells[k]);
      }
      rows.forEach(coded, [&](std::uint32_t row, std::span<Index> cell) {
        for (std::size_t k = 0; k < carried.size(); ++k) {
          if (!cells[k].empty()) carried[k].cells.add(cell[carried[k].mode], cells[k][row]);
        }
      });
      return true;
    };
    streamFile(*source, plan, file, std::vector(read.begin(), read.end()), take);
  }
}

/// Whether some label has both, and each such label has the same in both.
bool tellTheSame(const Attribute& a, const Attribute& b, Index length) {
  bool meet = false;
  for (Index i = 0; i < length; ++i) {
    if (!a.isKnown(i) || !b.isKnown(i)) continue;
    if (a.text(i) != b.text(i)) return false;
    meet = true;
  }
  return meet;
}

Attribute unitedAttribute(const Attribute& a, const Attribute& b, const Mode& mode) {
  LabelCells cells(a.name, mode.length);
  for (Index i = 0; i < mode.length; ++i) cells.add(i, (a.isKnown(i) ? a : b).text(i));
  std::vector<std::string> none;
  return cells.finish(mode, false, none);
}

}  // namespace

FoundAttributes carryColumns(const Spec& spec, const Modes& modes,
                             std::span<const CarriedColumn> columns, const Job& job) {
  Plan plan(spec);
  const RowCells rows(plan, modes);
  std::vector<Carried> carried;
  readSettled(plan, job, [&] {
    carried = carriedFor(plan, modes, columns);
    gather(plan, rows, carried, job);
  });
  std::erase_if(carried, [](const Carried& each) { return !each.lives(); });
  FoundAttributes found{ModeAttributes(modes.size())};
  std::vector<Attribute> made;
  made.reserve(carried.size());
  for (const Carried& each : carried)
    made.push_back(
        each.cells.finish(modes[each.mode], plan.files[0].facts.delimiter == ';', found.warnings));
  for (std::size_t k = 0; k < made.size(); ++k) {
    const std::size_t mode = carried[k].mode;
    bool repeats = false;
    // The sender's class and the receiver's are one attribute of the labels that they share.
    for (std::size_t other = 0; other < made.size(); ++other) {
      const int shared = plan.spec.modes[mode].shared;
      if (carried[other].mode == mode || carried[other].column == carried[k].column ||
          shared == 0 || shared != plan.spec.modes[carried[other].mode].shared ||
          !tellTheSame(made[k], made[other], modes[mode].length))
        continue;
      made[k] = unitedAttribute(made[k], made[other], modes[mode]);
      repeats = repeats || other < k;
    }
    const bool varies = asCategory(made[k]).levels.size() > 1;
    if (carried[k].asked || (varies && !repeats))
      found.attributes[mode].push_back(std::make_shared<const Attribute>(made[k]));
  }
  return found;
}

}  // namespace fibra::table
