#include <array>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/io/arrays/array_files.hpp"
#include "fibra/io/write.hpp"
#include "fibra/models/tables.hpp"
#include "fibra/multiply/multiply.hpp"
#include "fibra/operations/files/export.hpp"
#include "fibra/operations/parameter.hpp"
#include "fibra/table/output/table_writer.hpp"

namespace fibra {
namespace {

namespace fs = std::filesystem;
using Warnings = std::vector<std::string>;

template <TensorFormat format>
Warnings writeAs(const Item& item, const fs::path& path, const Job& job) {
  // SciPy does not read Matrix Market's vectors.
  if (format == TensorFormat::MatrixMarket && (item.record.product || item.record.expression) &&
      item.shape.size() == 1)
    return writeTensor(asColumn(*item.tensor(job)), format, path, job);
  return writeTensor(*item.tensor(job), format, path, job);
}

Warnings writeDataCsv(const Item& item, const fs::path& path, const Job& job) {
  writeLabelledCsv(*item.tensor(job), path, job);
  return {};
}

Warnings writeDataTable(const Item& item, const fs::path& path, const Job& job) {
  writeTable(cellTable(item.tensor(job)), path, job);
  return {};
}

Warnings writeModelWorkbook(const Item& item, const fs::path& path, const Job& job) {
  writeWorkbook(modelTables(item.model(), item.annotations.componentNames), path, job);
  return {};
}

template <void (*write)(const SparseTensor&, const fs::path&, const Job&)>
Warnings writeWholeData(const Item& item, const fs::path& path, const Job& job) {
  write(*item.tensor(job), path, job);
  return {};
}

Warnings writeDataNpz(const Item& item, const fs::path& path, const Job& job) {
  writeWholeData<writeNpz>(item, path, job);
  if (suitsSciPy(*item.tensor())) return {};
  return {
      "SciPy has no unknown cells, and these are too many to list, so it will refuse the file. "
      "pydata/sparse reads it."};
}

template <void (*write)(const Model&, const fs::path&, const Job&)>
Warnings writeWholeModel(const Item& item, const fs::path& path, const Job& job) {
  write(*item.model(), path, job);
  return {};
}

Warnings writeModelCsv(const Item& item, const fs::path& path, const Job& job) {
  writeLabelledCsv(*item.model(), item.annotations.componentNames, path, job);
  return {};
}

template <auto write>
Warnings writeModelBy(const Item& item, const fs::path& path, const Job& job) {
  return write(*item.modelAs<CpModel>(), path, job);
}

struct Format {
  const char* label;
  std::string_view extension;
  ItemWriter write;
  bool mayBeGzipped = false;
  std::size_t mostModes = kMaxOrder;
  std::array<std::string_view, 2> otherExtensions{};
};

/// The most usual first.
std::span<const Format> formatsFor(const ModelKind* kind) {
  static const std::array kData{
      Format{"FROSTT", ".tns", writeAs<TensorFormat::Frostt>, true},
      Format{"Labelled CSV", ".csv", writeDataCsv, true},
      Format{"SciPy or pydata/sparse", ".npz", writeDataNpz},
      Format{"MATLAB", ".mat", writeWholeData<writeMat>},
      Format{
          "Binsparse", ".h5", writeWholeData<writeBinsparse>, false, kMaxOrder, {".hdf5", ".bsp"}},
      Format{"Matrix Market", ".mtx", writeAs<TensorFormat::MatrixMarket>, true, 2},
      Format{"Tensor Toolbox text", ".sptensor", writeAs<TensorFormat::Sptensor>, true},
      Format{"NumPy array", ".npy", writeAs<TensorFormat::NumPy>, true},
      Format{"Workbook", ".xlsx", writeDataTable},
      Format{"Parquet", ".parquet", writeDataTable}};
  static const std::array kModel{
      Format{"Labelled CSV", ".csv", writeModelCsv, true},
      Format{"Workbook", ".xlsx", writeModelWorkbook},
      Format{"NumPy archive", ".npz", writeWholeModel<writeNpz>},
      Format{"MATLAB", ".mat", writeWholeModel<writeMat>},
      Format{"Tensor Toolbox text", ".ktensor", writeModelBy<writeModel>, true},
      Format{"SPLATT", ".lambda.mat", writeModelBy<writeSplattModel>}};
  constexpr std::size_t kForCpAlone = 2;
  if (kind == nullptr) return kData;
  return std::span(kModel).first(kModel.size() - (kind == &CpModel::kKind ? 0 : kForCpAlone));
}

/// How many characters at the end of `name` pick the format: 0 if it is not picked.
std::size_t matchLength(const Format& format, std::string_view name) {
  if (format.mayBeGzipped && name.ends_with(".gz")) name.remove_suffix(3);
  for (const std::string_view other : format.otherExtensions) {
    if (!other.empty() && name.ends_with(other)) return other.size();
  }
  return name.ends_with(format.extension) ? format.extension.size() : 0;
}

}  // namespace

std::vector<OutputFormat> outputFormats(const ModelKind* kind, std::size_t order) {
  std::vector<OutputFormat> formats;
  for (const Format& format : formatsFor(kind)) {
    if (order <= format.mostModes) formats.push_back({format.label, std::string(format.extension)});
  }
  return formats;
}

std::string_view usualExtension(const Item& item) {
  if (item.modelFacts() != nullptr) return item.isCpModel() ? ".ktensor" : ".npz";
  if (item.hasUnknownCells()) return ".npz";
  const bool computed = item.record.product || item.record.expression;
  if (computed && fillsShape(item.shape, item.dataFacts()->statistics.entries)) return ".npy";
  return computed && item.shape.size() == 2 ? ".mtx" : ".tns";
}

ItemWriter writerFor(const fs::path& path, const ModelKind* kind) {
  // SPLATT's names are in lower case, and need no stem.
  const std::string name = path.filename().string();
  const std::string ending =
      name == "lambda.mat" ? "." + name
      : name.ends_with(".lambda.mat")
          ? name
          : lowerCase(path.extension() == ".gz" ? path.stem().extension().string() + ".gz"
                                                : path.extension().string());
  ItemWriter writer = nullptr;
  std::size_t longest = 0;
  std::string known;
  std::string gzipped;
  for (const Format& format : formatsFor(kind)) {
    if (const std::size_t length = matchLength(format, ending); length > longest) {
      longest = length;
      writer = format.write;
    }
    (format.mayBeGzipped ? gzipped : known) += formatted("{}, ", format.extension);
  }
  if (writer != nullptr) return writer;
  throw UsageError(formatted(
      "Cannot write {}: {} is written as {}each also with .gz, or as {}.fibra.", path.string(),
      kind == nullptr ? "data" : formatted("a {} model", kind->title), gzipped, known));
}

}  // namespace fibra
