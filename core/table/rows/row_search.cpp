#include "fibra/table/rows/row_search.hpp"

#include <algorithm>
#include <numeric>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/table/rows/row_cells.hpp"
#include "fibra/table/sources/stream.hpp"

namespace fibra::table {
namespace {

class RowFinder {
 public:
  RowFinder(const Plan& plan, const RowCells& cells, const CellFilter& wanted, std::size_t most)
      : plan_(plan), cells_(cells), wanted_(wanted), most_(most) {}

  SourceRows find(const Job& job) {
    const bool several = plan_.files.size() > 1;
    if (several) result_.headings.emplace_back("file");
    double filesRead = 0;
    for (const Plan::File& file : plan_.files) {
      std::vector<std::size_t> columns(file.facts.columns.size());
      std::iota(columns.begin(), columns.end(), 0);
      // A wide row would come once for each of its values, with all the others.
      if (plan_.spec.shaping.isWide()) columns = file.wanted;
      const std::vector<std::size_t> places = placesOf(file, columns, several);
      const auto take = [&](const CodedBatch& coded, Batch& batch, double fraction) {
        job.throwIfStopped();
        keep(rowsIn(coded), batch, places,
             !several                  ? ""
             : file.part.sheet.empty() ? file.facts.path.filename().string()
                                       : file.part.label);
        job.report({formatCount(result_.found, "row", "rows") + " so far",
                    (filesRead + fraction) / static_cast<double>(plan_.files.size())});
        return true;
      };
      streamFile(*plan_.open(file.part), plan_, file, columns, take);
      ++filesRead;
    }
    for (std::vector<std::string>& row : result_.rows) row.resize(result_.headings.size());
    return std::move(result_);
  }

 private:
  /// Where the file's columns lie among the headings, which gain those that are new.
  std::vector<std::size_t> placesOf(const Plan::File& file, std::span<const std::size_t> columns,
                                    bool afterName) {
    std::vector<std::string>& headings = result_.headings;
    std::vector<std::size_t> places(file.facts.columns.size(), SIZE_MAX);
    for (const std::size_t c : columns) {
      const Column& column = file.facts.columns[c];
      const auto known =
          std::find(headings.begin() + (afterName ? 1 : 0), headings.end(), column.name);
      places[c] = known - headings.begin();
      if (known == headings.end()) headings.push_back(column.name);
    }
    return places;
  }

  std::vector<std::uint32_t> rowsIn(const CodedBatch& coded) const {
    std::vector<std::uint32_t> rows;
    const std::optional pair = plan_.undirected();
    cells_.forEach(coded, [&](std::uint32_t row, std::span<Index> cell) {
      const bool asWritten = wanted_(cell);
      if (pair) std::swap(cell[(*pair)[0]], cell[(*pair)[1]]);
      if (asWritten || (pair && wanted_(cell))) rows.push_back(row);
    });
    return rows;
  }

  void keep(std::vector<std::uint32_t> rows, Batch& batch, const std::vector<std::size_t>& places,
            const std::string& name) {
    result_.found += rows.size();
    const std::size_t first = result_.rows.size();
    rows.resize(std::min(rows.size(), most_ - first));
    if (rows.empty()) return;
    std::vector<std::string> blank(result_.headings.size());
    blank[0] = name;
    result_.rows.resize(first + rows.size(), blank);
    Cells cells;
    for (std::size_t column = 0; column < places.size(); ++column) {
      if (places[column] == SIZE_MAX) continue;
      batch.read(column, cells);
      for (std::size_t k = 0; k < rows.size(); ++k)
        result_.rows[first + k][places[column]] = cells[rows[k]];
    }
  }

  const Plan& plan_;
  const RowCells& cells_;
  const CellFilter& wanted_;
  std::size_t most_;
  SourceRows result_;
};

}  // namespace

void checkUnchanged(const TableRun& run) {
  for (const TableFile& file : run.files) {
    if (!std::filesystem::is_regular_file(file.path))
      throw Error(formatted("{} is no longer there, so its rows cannot be shown.", file.path));
    if (stampOf(file.path) != file) {
      throw Error(formatted(
          "{} has changed since it was imported, so its rows may not be those of this data. Import "
          "it again.",
          file.path));
    }
  }
}

SourceRows findRows(const Spec& spec, const Modes& modes, const CellFilter& wanted,
                    std::size_t most, const Job& job) {
  Plan plan(spec);
  const RowCells cells(plan, modes);
  SourceRows rows;
  readSettled(plan, job, [&] { rows = RowFinder(plan, cells, wanted, most).find(job); });
  return rows;
}

}  // namespace fibra::table
