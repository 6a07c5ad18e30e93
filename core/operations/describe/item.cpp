#include <algorithm>
#include <cmath>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/operations/describe/fact_writer.hpp"
#include "fibra/records/bench_run.hpp"
#include "fibra/records/table.hpp"

namespace fibra {
namespace {

std::string anyNumber(double value, int digits) {
  return std::isfinite(value) ? formatNumber(value, digits)
                              : formatDatum(value, Column::Type::Real);
}

void describeData(const FactWriter& out, const Item& item) {
  const auto& [values, reading, absentUnknown] = *item.dataFacts();
  const bool any = values.entries > 0;
  const bool noneFinite = any && values.nonFinite == values.entries;
  const double share = density(item.shape, values.entries);
  out.fact("entries", values.entries, "Entries", formatCount(values.entries));
  out.fact("absent", absentUnknown ? "unknown" : "zero", "Absent cells are",
           absentUnknown       ? "unknown"
           : item.record.table ? "zero"
                               : "");
  out.fact("density", share, "Density", any ? formatNumber(100 * share, 3) + '%' : "");
  out.fact("sum", values.sum, "Sum", any ? anyNumber(values.sum, 9) : "");
  out.fact("norm", values.norm, "Norm", any ? anyNumber(values.norm, 9) : "");
  out.fact("non_finite", values.nonFinite, "NaN or Inf",
           values.nonFinite > 0 ? formatCount(values.nonFinite) : "");
  out.keys({{"minimum", noneFinite ? Json() : Json(values.minimum)},
            {"maximum", noneFinite ? Json() : Json(values.maximum)},
            {"format", reading.format},
            {"duplicates", reading.duplicates},
            {"index_base", reading.indexBase}});
  if (!any || noneFinite) return;
  out.row("Values", values.counts() ? "counts" : values.minimum < 0 ? "signed" : "non-negative");
  out.row("Range", formatNumber(values.minimum, 4) + " to " + formatNumber(values.maximum, 4));
}

}  // namespace

Report describe(const Item& item) {
  Report report;
  const FactWriter out{report};
  out.keys({{"kind", kindOf(item)}});
  out.fact("shape", item.shape, "Shape", formatShape(item.shape));
  (item.dataFacts() != nullptr ? describeData : describeModel)(out, item);
  if (item.record.bench) {
    for (Fact& fact : report.facts) fact.text.clear();
    out.row("Runs", formatCount(item.record.bench->runs.size()));
  }
  if (item.isNumber()) {
    for (Fact& fact : report.facts) fact.text.clear();
    const double value = item.dataFacts()->statistics.sum;
    out.keys({{"shape", Json::array()}});
    out.fact("value", value, "Value", anyNumber(value, 15));
  }
  describeOrigin(out.in(Section::Origin), item);
  report.warn(item.warnings);
  return report;
}

Report describeModes(const Item& item) {
  const Modes modes = item.isNumber() ? Modes() : item.modes();
  Json list = Json::array();
  std::string titles;
  for (std::size_t n = 0; n < modes.size(); ++n) {
    list.push_back({{"name", modes[n].name},
                    {"length", modes[n].length},
                    {"labelled", modes[n].labels != nullptr}});
    if (modes[n].kind != LabelKind::Unstated)
      list.back()["kind"] = kLabelKindKeys[static_cast<std::size_t>(modes[n].kind)];
    if (!modes[n].unit.empty()) list.back()["unit"] = modes[n].unit;
    titles += (n == 0 ? "" : " × ") + modes[n].title(n);
  }
  const bool named =
      std::ranges::any_of(modes, [](const Mode& mode) { return !mode.name.empty(); });
  Report report;
  FactWriter{report}.fact("modes", list, "Modes", named ? titles : "");
  return report;
}

std::string summaryLine(const Item& item) {
  if (item.record.bench) return formatCount(item.record.bench->runs.size(), "run", "runs");
  if (item.isNumber()) return anyNumber(item.dataFacts()->statistics.sum, 10);
  if (const DataFacts* data = item.dataFacts()) {
    std::string shape = formatShape(item.shape);
    std::erase(shape, ' ');
    return shape + " · " + formatCount(data->statistics.entries, "entry", "entries");
  }
  const ModelFacts& model = *item.modelFacts();
  const std::string rank =
      model.kind->sharesComponents ? formatCount(model.weights.size()) : formatShape(model.ranks);
  if (!model.run)
    return "model of rank " + rank +
           (model.fitToData ? " · fit " + formatNumber(*model.fitToData, 4) : "");
  if (item.record.sweep)
    return item.record.sweep->suggestedRank ? "suggests rank " + rank : "suggests no rank";
  return headlineOf(*model.run);
}

}  // namespace fibra
