#include "fibra/base/formatted.hpp"
#include "fibra/io/formats.hpp"
#include "fibra/io/labels/label_files.hpp"
#include "fibra/io/text/factor_rows.hpp"
#include "fibra/io/text/number_text.hpp"
#include "fibra/io/write.hpp"

// A model is lambda.mat, with a weight on each line, and mode1.mat, mode2.mat, … with the factors.
namespace fibra {
namespace {

namespace fs = std::filesystem;

/// "lambda" of "run.lambda.mat".
std::string partOf(const fs::path& path) {
  const std::string stem = path.stem().string();
  return stem.substr(stem.rfind('.') + 1);
}

/// Another file of the same set.
fs::path sibling(const fs::path& path, std::string_view part) {
  std::string stem = path.stem().string();
  stem.resize(stem.rfind('.') + 1);
  return path.parent_path() / formatted("{}{}.mat", stem, part);
}

fs::path factorFile(const fs::path& path, std::size_t mode) {
  return sibling(path, formatted("mode{}", mode + 1));
}

Matrix readTable(const fs::path& path, std::size_t mostRows, std::size_t columns, const Job& job) {
  if (!fs::exists(path)) {
    throw Error(formatted(
        "{} is missing. SPLATT's model is lambda.mat and a modeK.mat for each mode, in one folder.",
        path.string()));
  }
  io::TextInput input(path);
  Matrix table = io::readRows(input, mostRows, columns, job);
  if (table.rows() == 0) input.fail(0, "the file holds no numbers.");
  if (input.peekContent())
    input.fail(input.linesRead(), "the file has too many lines for a model.");
  return table;
}

}  // namespace

bool io::isSplattModel(const fs::path& path) {
  const std::string part = partOf(path);
  return path.extension() == ".mat" &&
         (part == "lambda" || (part.starts_with("mode") && part.size() > 4 &&
                               part.find_first_not_of("0123456789", 4) == std::string::npos));
}

std::vector<fs::path> io::splattFiles(const fs::path& path) {
  std::vector files{sibling(path, "lambda")};
  for (std::size_t n = 0; n <= kMaxOrder; ++n) files.push_back(factorFile(path, n));
  return files;
}

ReadResult io::readSplattModel(const fs::path& path, const Job& job) {
  const fs::path weightsFile = sibling(path, "lambda");
  const Matrix weights = readTable(weightsFile, kLargestRank, 1, job);
  CpModel model{{}, {weights.values().begin(), weights.values().end()}, {}};
  std::size_t order = 1;
  for (std::size_t n = 1; n <= kMaxOrder; ++n) {
    if (fs::exists(factorFile(path, n))) order = n + 1;
  }
  if (order > kMaxOrder)
    throw Error(formatted("{}: a model has at most {} modes.", path.string(), kMaxOrder));

  ReadResult result;
  result.report.format = "SPLATT model";
  Shape shape;
  for (std::size_t n = 0; n < order; ++n) {
    model.factors.push_back(readTable(factorFile(path, n), kLongestMode, model.rank(), job));
    shape.push_back(static_cast<Index>(model.factors[n].rows()));
    result.report.entriesRead += model.factors[n].values().size();
  }
  model.modes = labelledModes(weightsFile, shape, false, result.warnings);
  result.content = std::make_shared<const CpModel>(std::move(model));
  return result;
}

std::vector<std::string> writeSplattModel(const CpModel& model, const fs::path& weightsFile,
                                          const Job& job) {
  std::vector<io::TextFile> factors;
  factors.reserve(model.order());
  for (std::size_t n = 0; n < model.order(); ++n) {
    factors.push_back(
        {factorFile(weightsFile, n), [&factor = model.factors[n]](io::TextOutput& output) {
           output.writeLines(factor.rows(), [&](std::size_t i, std::string& text) {
             text += io::joined(factor.row(i));
           });
         }});
  }
  const auto writeWeights = [&](io::TextOutput& output) {
    output.write(io::joined(model.weights, '\n') + '\n');
  };
  auto warnings = io::writeWithLabels({weightsFile, writeWeights}, model.modes, job, factors);
  for (std::size_t n = model.order(); n <= kMaxOrder; ++n) {
    if (const fs::path old = factorFile(weightsFile, n); fs::exists(old))
      warnings.push_back(io::setAside(old, "is not part of this model"));
  }
  return warnings;
}

}  // namespace fibra
