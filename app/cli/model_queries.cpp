#include "fibra/cli/model_queries.hpp"

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/cli/computing.hpp"
#include "fibra/decompose/diagnostics/match.hpp"
#include "fibra/io/write.hpp"
#include "fibra/operations/data/absent_cells.hpp"
#include "fibra/operations/data/read_operation.hpp"
#include "fibra/operations/files/export.hpp"
#include "fibra/operations/models/cells.hpp"

namespace fibra::cli {
namespace {

Item dataWithEntriesAt(const Modes& modes, const std::vector<Cell>& cells) {
  Coordinates entries(modes.size());
  for (const Cell& cell : cells) entries.add(cell, 1);
  return makeDataItem("chosen cells",
                      std::make_shared<const SparseTensor>(modes, std::move(entries)));
}

/// A format that lists cells gets those that were asked for. Any other marks the rest as unknown.
std::vector<std::string> exportPredictions(const Item& predicted, const std::string& path,
                                           const Job& job) {
  const std::string name = lowerCase(path);
  const auto asList = [&] {
    return exportItem(withAbsentCells(predicted, false, job), path, nullptr, job);
  };
  if (name.ends_with(".csv") || name.ends_with(".csv.gz")) return asList();
  try {
    return exportItem(predicted, path, nullptr, job);
  } catch (const UnknownCellsLost&) {
    return asList();
  }
}

}  // namespace

Report predictCells(const Request& request, const Job& job) {
  if (!request.data && request.cells.empty())
    throw UsageError("Name the cells, with --cell or --at.");
  if (request.output) checkOutput(*request.output, false);
  const Item model = loadInput(request.input, Wanted::Model, {}, job);
  const Modes modes = modesOf(model);
  const std::vector<Cell> cells = parseCells(modes, request.cells);
  const Item where = request.data ? loadWhole(*request.data, request.readArguments, job)
                                  : dataWithEntriesAt(modes, cells);
  const Item predicted = predictAt(model, where, job);

  Report report;
  report.warn(where.warnings);
  if (request.data) report.describe(predicted);
  const std::vector<double> values = predict(model, cells, job);
  for (std::size_t k = 0; k < cells.size(); ++k) {
    report.json["predictions"].push_back({{"cell", request.cells[k]}, {"value", values[k]}});
    report.rows.emplace_back(request.cells[k], formatNumber(values[k]));
  }
  if (request.output) report.warn(exportPredictions(predicted, *request.output, job));
  return report;
}

Report matchComponents(const Request& request, const Job& job) {
  const Item first = loadInput(request.operands[0], Wanted::Model, {}, job);
  const Item second = loadInput(request.operands[1], Wanted::Model, {}, job);
  const ModelMatch match = matchModels(*first.model(), *second.model(), {}, job);
  Report report;
  report.json = {{"score", match.score}, {"weighted", match.weighted}};
  report.rows.emplace_back("Match score", formatted("{:.4f}", match.score));
  for (const MatchedPair& pair : match.pairs) {
    Json cosines = Json::array();
    for (const auto& cosine : pair.cosines) cosines.push_back(cosine ? Json(*cosine) : Json());
    report.json["pairs"].push_back({{"first", pair.first + 1},
                                    {"second", pair.second + 1},
                                    {"score", pair.score},
                                    {"cosines", cosines}});
    report.rows.emplace_back(
        first.componentTitle(pair.first),
        formatted("{:.4f} with {}", pair.score, second.componentTitle(pair.second)));
  }
  for (std::size_t n = 0; n < first.shape.size(); ++n) {
    if (match.pairs.front().cosines[n]) continue;
    report.warnings.push_back(formatted(
        "The models have no rows of {} in common, so that mode and the weights were left out.",
        first.model()->modes[n].title(n)));
  }
  return report;
}

}  // namespace fibra::cli
