#include "fibra/operations/data/read_operation.hpp"

#include <algorithm>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/io/arrays/array_files.hpp"
#include "fibra/operations/devices/placement.hpp"
#include "fibra/operations/operand.hpp"
#include "fibra/project/project_file.hpp"

namespace fibra {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kItemMarker = ".fibra:";

ReadOptions optionsOf(const Arguments& arguments) {
  ReadOptions options;
  if (const auto base = argument<std::string>(arguments, "index-base"))
    options.indexBase = *base == "0" ? 0 : 1;
  options.noValues = argument<bool>(arguments, "no-values").value();
  if (const auto part = argument<std::string>(arguments, "complex")) {
    options.complexPart = *part == "real" ? ComplexPart::Real : ComplexPart::Magnitude;
  }
  if (const auto order = argument<std::string>(arguments, "matrix-order")) {
    options.matrixOrder = *order == "rows" ? MatrixOrder::ByRows : MatrixOrder::ByColumns;
  }
  options.keepNonFinite = arguments.contains("non-finite");
  options.array = argument<std::string>(arguments, "array").value_or("");
  if (const auto lines = argument<std::string>(arguments, "lines")) {
    options.lines = *lines == "entries" ? LineMeaning::Entry
                    : *lines == "edges" ? LineMeaning::Edge
                                        : LineMeaning::Row;
  }
  return options;
}

Item projectItem(const fs::path& path, const std::optional<std::string>& name, Wanted wanted) {
  const Project project = openProject(path).project;
  std::vector<const Item*> matches;
  std::string names;
  for (const Item& item : project.items()) {
    if (name ? item.name == *name : (item.modelFacts() != nullptr) == (wanted == Wanted::Model))
      matches.push_back(&item);
    names += formatted("{}\"{}\"", names.empty() ? "" : ", ", item.name);
  }
  if (matches.size() == 1) return *matches.front();
  if (names.empty()) throw Error(formatted("{} is an empty project.", path.string()));
  const std::string found = name ? formatted("no item \"{}\"", *name)
                            : wanted == Wanted::Model
                                ? formatCount(matches.size(), "model", "models")
                                : formatCount(matches.size(), "data set", "data sets");
  throw Error(formatted("{0} holds {1}. Name one of its items, as {0}:ITEM: {2}.", path.string(),
                        found, names));
}

}  // namespace

Parameters readParameters() {
  static const std::vector<Parameter> parameters{
      {.name = "index-base",
       .type = ParameterType::Choice,
       .label = "Indices count from",
       .help = "Unless set: as the file declares, else 0 if any index is 0, else 1.",
       .choices = {{"0", "0"}, {"1", "1"}}},
      {.name = "no-values",
       .type = ParameterType::Flag,
       .label = "No value column",
       .help = "Every column of a .tns file is an index, and each line counts 1.",
       .defaultValue = false},
      {.name = "lines",
       .type = ParameterType::Choice,
       .label = "Each line is",
       .help = "For a text file of nothing but numbers. In a .tns file: an entry, unless set.",
       .choices = {{"entries", "An entry: indices, then a value"},
                   {"edges", "An edge: two nodes, and perhaps a weight"},
                   {"rows", "A row of a matrix"}}},
      {.name = "complex",
       .type = ParameterType::Choice,
       .label = "Complex values",
       .help = "Which real number to take of each complex value.",
       .choices = {{"real", "Real part"}, {"magnitude", "Magnitude"}}},
      {.name = "matrix-order",
       .type = ParameterType::Choice,
       .label = "Matrix values are listed",
       .help = "For a Tensor Toolbox matrix with one value on each line.",
       .choices = {{"columns", "By columns (MATLAB)"}, {"rows", "By rows (pyttb)"}}},
      {.name = "non-finite",
       .type = ParameterType::Choice,
       .label = "NaN and infinite values",
       .help = "Read them as values. Otherwise NaN in dense data marks an "
               "unknown cell.",
       .choices = {{"keep", "Keep them"}}},
      {.name = "array",
       .type = ParameterType::Text,
       .label = "Array",
       .help = "Which one to read, of a .npz, .mat or HDF5 file that holds several."},
  };
  return parameters;
}

Item readItem(const fs::path& path, const Arguments& arguments, const Job& job) {
  const Arguments completed = completeArguments(readParameters(), arguments);
  Profiler profiler(job);
  ReadResult result = readAnyFile(path, optionsOf(completed), profiler.job());
  std::string name = (path.extension() == ".gz" ? path.stem() : path).stem().string();
  if (const auto array = argument<std::string>(completed, "array")) name += " " + *array;
  const auto* tensor = std::get_if<TensorPtr>(&result.content);
  Item item = tensor != nullptr ? makeDataItem(name, *tensor, result.report)
                                : makeModelItem(name, std::get<CpPtr>(result.content));
  item.recipe = {"read", fs::absolute(path).lexically_normal().string(), completed};
  item.warnings = std::move(result.warnings);
  if (optionsOf(completed).noValues && !result.report.format.starts_with("FROSTT")) {
    item.warnings.emplace_back(
        "The file declares its columns, so \"No value column\" had no effect.");
  }
  if (tensor != nullptr && item.dataFacts()->statistics.nonFinite > 0) {
    item.warnings.push_back(
        formatted("{} of {} NaN or infinite.",
                  formatCount(item.dataFacts()->statistics.nonFinite, "value", "values"),
                  name + (item.dataFacts()->statistics.nonFinite == 1 ? " is" : " are")));
  }
  recordRun(item, profiler, "");
  return item;
}

fs::path fileOfInput(const std::string& input) {
  std::error_code unreachable;
  const std::size_t marker = lowerCase(input).find(kItemMarker);
  if (marker == std::string::npos || fs::exists(input, unreachable)) return input;
  return input.substr(0, marker + kItemMarker.size() - 1);
}

Item loadInput(const std::string& input, Wanted wanted, const Arguments& arguments,
               const Job& job) {
  std::error_code unreachable;
  const bool isFile = fs::exists(input, unreachable);
  const auto random = isFile ? std::nullopt : parseRandomOperand(input);
  const std::size_t marker = isFile ? std::string::npos : lowerCase(input).find(kItemMarker);
  if (!random && marker == std::string::npos && !looksLikeProject(input))
    return readItem(input, arguments, job);

  const std::size_t name = marker + kItemMarker.size();
  Item item = random   ? itemOf(*random)
              : isFile ? projectItem(input, std::nullopt, wanted)
                       : projectItem(input.substr(0, name - 1), input.substr(name), wanted);
  if (random) item.name = item.recipe.input = input;
  for (const auto& [flag, value] : arguments) {
    if (flag == "non-finite") continue;
    item.warnings.push_back(
        formatted("--{} is for reading other formats, and had no effect on {}.", flag, item.name));
  }
  return item;
}

}  // namespace fibra
