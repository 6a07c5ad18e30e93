#include "fibra/operations/data/structure_operation.hpp"

#include <cmath>

#include "fibra/base/error_text.hpp"
#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/findings/scores.hpp"
#include "fibra/operations/describe/fact_writer.hpp"
#include "fibra/operations/devices/devices.hpp"
#include "fibra/operations/findings/attributes.hpp"
#include "fibra/operations/findings/findings.hpp"
#include "fibra/tensor/interleaving.hpp"
#include "fibra/view/structure.hpp"

namespace fibra {
namespace {

using enum Column::Type;

std::string inWords(const Band& band) {
  std::string text = formatted("Bandwidth {}; an entry lies {} from the diagonal on average.",
                               formatCount(band.width), formatDatum(band.meanDistance, Real));
  if (band.valueSymmetry == 1) return text + " It is symmetric.";
  if (band.patternSymmetry)
    text += formatted(
        " {:.3g}% of the entries off the diagonal have a mirror image, and {:.3g}% an equal one.",
        100 * *band.patternSymmetry, 100 * band.valueSymmetry.value_or(0));
  return text;
}

/// As a list of objects for scripts, and as a line for each row for people.
void addTable(const FactWriter& out, const char* key, const char* label, const Table& table) {
  Json rows = Json::array();
  std::string lines;
  for (std::size_t row = 0; row < table.rows; ++row) {
    Json& object = rows.emplace_back();
    std::string line;
    for (const Column& column : table.columns) {
      const Datum datum = column.at(row);
      object[column.key] = jsonOf(datum, column.type);
      const std::string text = formatDatum(datum, column.type);
      if (!text.empty()) line += (line.empty() ? "" : "; ") + column.heading + ' ' + text;
    }
    lines += (row > 0 ? "\n" : "") + line;
  }
  out.fact(key, rows, label, lines);
}

Outcome describeStructure(const Call& call, const Context& context) {
  const Job& job = context.job;
  const TensorPtr tensor = call.first().tensor(job);
  Outcome outcome{.table =
                      storageTable(*tensor, argument<std::int64_t>(call.arguments, "block"), job)};
  const FactWriter out{outcome.report};
  out.keys({{"index_bits", interleavedBits(tensor->shape()).size()},
            {"blocks", blcoBlocks(*tensor, job)}});
  if (tensor->order() == 2) {
    const Band band = bandOf(*tensor, job);
    out.keys({{"bandwidth", band.width},
              {"mean_distance", band.meanDistance},
              {"pattern_symmetry", orNull(band.patternSymmetry)},
              {"value_symmetry", orNull(band.valueSymmetry)}});
  }
  addTable(out, "fibres", "Fibres", fibreTable(*tensor, job));
  addTable(out, "tiles", "Tiles", tileTable(*tensor, job));
  const Table layouts = layoutTable(*tensor, argument<std::int64_t>(call.arguments, "rank").value(),
                                    context.devices, job);
  addTable(out, "layouts", "Layouts", layouts);
  out.row("", layouts.caption);
  return outcome;
}

}  // namespace

Table storageTable(const SparseTensor& tensor, std::optional<Index> block, const Job& job) {
  TableRows rows;
  for (const auto& [format, bytes, remark] : storageOf(tensor, block, job))
    rows.push_back({format, bytes, bytes / std::max<double>(tensor.entryCount(), 1), remark});
  Table table = tableOf({{"format", "Format", Word},
                         {"bytes", "Bytes", Count},
                         {"bytes_per_entry", "For each entry", Real},
                         {"remark", "Remark", Label}},
                        std::move(rows));
  table.caption = "With values in FP64.";
  if (tensor.order() == 2) table.caption += ' ' + inWords(bandOf(tensor, job));
  return table;
}

Table fibreTable(const SparseTensor& tensor, const Job& job) {
  TableRows rows;
  for (std::size_t n = 0; n < tensor.order(); ++n) {
    const Groups fibres = fibresOf(tensor, n, job);
    rows.push_back({tensor.modes()[n].title(n), 1.0 * indexBits(tensor.length(n)),
                    1.0 * fibres.count, tensor.entryCount() / std::max<double>(fibres.count, 1),
                    1.0 * fibres.median, 1.0 * fibres.largest});
  }
  Table table = tableOf({{"mode", "Along", Label},
                         {"bits", "Index bits", Count},
                         {"count", "Fibres", Count},
                         {"mean", "Mean length", Real},
                         {"median", "Median", Count},
                         {"longest", "Longest", Count}},
                        std::move(rows));
  table.caption =
      "A fibre holds the entries that differ in one mode only. Long ones let a kernel use a "
      "factor’s row again.";
  return table;
}

Table tileTable(const SparseTensor& tensor, const Job& job) {
  TableRows rows;
  for (Index edge = 2; edge <= 512 && (rows.empty() || edge < std::ranges::max(tensor.shape()));
       edge *= 4) {
    const Groups tiles = tilesOf(tensor, Shape(tensor.order(), edge), job);
    double all = 1;
    double cells = 1;
    for (const Index length : tensor.shape()) {
      all *= std::ceil(std::max<double>(length, 1) / edge);
      cells *= std::clamp<Index>(length, 1, edge);
    }
    const double mean = tensor.entryCount() / std::max<double>(tiles.count, 1);
    rows.push_back({1.0 * edge, 1.0 * tiles.count, tiles.count / all, mean, 1.0 * tiles.largest,
                    mean / cells});
  }
  Table table = tableOf({{"edge", "Edge", Count},
                         {"count", "Occupied", Count},
                         {"occupied", "Of all tiles", Share},
                         {"mean", "Mean entries", Real},
                         {"most", "Most", Count},
                         {"fill", "Fill", Share}},
                        std::move(rows));
  table.caption =
      "Tiles have the same edge in every mode. An order that fills fewer of them is kinder to the "
      "caches.";
  return table;
}

Table layoutTable(const SparseTensor& tensor, std::size_t rank, const Devices& devices,
                  const Job& job) {
  const StopScope stoppable(job.stop);
  const GpuStatus gpu = devices.gpu();
  std::string caption = formatted("For CP at rank {} in FP64, with the factors.", rank);
  const bool suitsCp =
      tensor.order() >= kMinCpOrder && tensor.order() <= kMaxCpOrder && tensor.entryCount() > 0;
  if (!suitsCp)
    caption = formatted("CP takes data with entries, in {} to {} modes.", kMinCpOrder, kMaxCpOrder);
  if (suitsCp && !gpu.backend) caption += " There is no GPU: " + gpu.problem + '.';
  TableRows rows;
  for (const BackendPtr& device : {devices.cpu(), gpu.backend}) {
    if (!device || !suitsCp) continue;
    const auto failure = failureOf([&] {
      for (const auto& [layout, bytes, time, chosen] : device->layouts(tensor, {.rank = rank}))
        rows.push_back({device->kind() == DeviceKind::Cpu ? "cpu" : "gpu", layout,
                        chosen ? 1.0 : 0.0, 1.0 * bytes, time ? Datum(*time) : Datum()});
    });
    if (failure) caption += ' ' + *failure;
  }
  Table table = tableOf({{"device", "Device", Word},
                         {"layout", "Layout", Label},
                         {"chosen", "Chosen", Truth},
                         {"bytes", "Bytes", Count},
                         {"time", "Relative time", Real}},
                        std::move(rows));
  table.caption = caption;
  return table;
}

Table positionTable(const Modes& modes, std::size_t mode, const AttributeList& attributes) {
  const std::array<std::string, 1> taken{"position"};
  Table table = labelTable(modes, mode, attributes, taken);
  table.columns.insert(table.columns.begin(),
                       {taken[0], "Position", Count, [](std::size_t row) { return row + 1.0; }});
  return table;
}

Operation structureOperation() {
  const auto parameters = [](const Arguments&) {
    return std::vector<Parameter>{{.name = "rank",
                                   .type = ParameterType::Integer,
                                   .label = "Rank",
                                   .help = "That the layouts are weighed for.",
                                   .defaultValue = std::int64_t{16},
                                   .minimum = 1,
                                   .maximum = 10'000},
                                  {.name = "block",
                                   .type = ParameterType::Integer,
                                   .label = "Block",
                                   .help = "The edge of BSR's blocks. Unless set: the best up to 8 "
                                           "that divides the shape, or else 2.",
                                   .minimum = 1,
                                   .maximum = 1024},
                                  threadsParameter()};
  };
  return {.key = "structure",
          .title = "Structure",
          .help =
              "Give a data set's bytes in each storage format, its fibres and tiles, and the "
              "layouts for it.",
          .inputs = {{"INPUT"}},
          .parameters = parameters,
          .yield = Yield::Table,
          .keys = {{"rows", "`format`, `bytes`, `bytes_per_entry` and a `remark`"},
                   {"index_bits, blocks", "The bits of a whole position, and BLCO's blocks"},
                   {"fibres",
                    "For each `mode`: its index `bits`, their `count`, and their `mean`, `median` "
                    "and `longest` length"},
                   {"tiles",
                    "For each `edge`: the `count` of those with entries, their share of all "
                    "(`occupied`), the `mean` and the `most` entries, and their `fill`"},
                   {"layouts",
                    "`device`, `layout`, whether it is `chosen`, its `bytes`, and its estimated "
                    "`time` over the chosen one's"},
                   {"bandwidth, mean_distance",
                    "Of a matrix: the largest and the mean distance from the diagonal"},
                   {"pattern_symmetry, value_symmetry",
                    "Of a square matrix: the share of the entries off the diagonal with a mirror "
                    "image, and with an equal one"}},
          .takesNonFinite = true,
          .run = describeStructure};
}

Operation labelsOperation() {
  const auto list = [](const Call& call, const Context& /*context*/) -> Outcome {
    const Modes modes = call.first().modes();
    const std::size_t mode = sliceModeOf(call, modes);
    return {.table = positionTable(modes, mode, attributesOf(call, modes)[mode])};
  };
  return {.key = "labels",
          .title = "Labels",
          .help = "List a mode's labels in their order, with their attributes.",
          .inputs = {{.role = "INPUT", .accepts = Accepts::Any}},
          .parameters =
              [](const Arguments&) {
                return std::vector{sliceModeParameter("Whose labels are the rows."),
                                   threadsParameter()};
              },
          .yield = Yield::Table,
          .keys = {{"rows", "`position`, from 1; `label`; and its attributes"}},
          .run = list};
}

}  // namespace fibra
