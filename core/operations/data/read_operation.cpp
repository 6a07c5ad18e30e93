#include "fibra/operations/data/read_operation.hpp"

#include <algorithm>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/io/arrays/array_files.hpp"
#include "fibra/operations/data/absent_cells.hpp"
#include "fibra/operations/describe/fact_writer.hpp"
#include "fibra/operations/devices/placement.hpp"
#include "fibra/operations/models/beside_data.hpp"
#include "fibra/operations/operand.hpp"
#include "fibra/project/project_file.hpp"

namespace fibra {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kItemMarker = ".fibra:";

ReadOptions readOptions(const Arguments& arguments) {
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

Item projectItem(const fs::path& path, const std::optional<std::string>& name, Wanted wanted,
                 std::shared_ptr<const Project>* opened) {
  const Project project = openProject(path).project;
  if (opened != nullptr) *opened = std::make_shared<const Project>(project);
  std::vector<const Item*> matches;
  std::string names;
  for (const Item& item : project.items()) {
    const bool source = item.recipe.operation == "import" || item.recipe.operation == "read";
    if (name ? item.name == *name
             : (item.modelFacts() != nullptr) == (wanted == Wanted::Model) &&
                   (source || wanted != Wanted::Source))
      matches.push_back(&item);
    names += formatted("{}\"{}\"", names.empty() ? "" : ", ", item.name);
  }
  if (matches.size() == 1) return *matches.front();
  if (!name && wanted != Wanted::Model && project.items().size() == 1) return project.items()[0];
  if (names.empty()) throw Error(formatted("{} is an empty project.", path.string()));
  const std::string found = name ? formatted("no item \"{}\"", *name)
                            : wanted == Wanted::Model
                                ? formatCount(matches.size(), "model", "models")
                                : formatCount(matches.size(), "data set", "data sets");
  throw Error(formatted("{0} holds {1}. Name one of its items, as {0}:ITEM: {2}.", path.string(),
                        found, names));
}

Outcome readFileItem(const Call& call, const Context& context) {
  const Item* data = call.find("data");
  if (data == nullptr && looksLikeProject(call.text)) throw IsProject(call.text + " is a project.");
  const Stopwatch watch;
  const Item item = readItem(call.text, call.arguments, context.job);
  return {.items = {data != nullptr ? besideData(item, *data, context.job) : item},
          .seconds = Seconds{watch.seconds()}};
}

Outcome describeInput(const Call& call, const Context& context) {
  const Stopwatch watch;
  const Item* data = call.find("data");
  const Item item = withAbsentAsAsked(
      data != nullptr ? besideData(call.first(), *data, context.job) : call.first(), call.arguments,
      context.job);
  Outcome outcome{.items = {item}, .seconds = Seconds{watch.seconds()}};
  if (!item.isCpModel()) return outcome;
  const ModelTotals totals = totalsOf(*item.modelAs<CpModel>());
  FactWriter{outcome.report}.keys(
      {{"entries", totals.numbers}, {"sum", totals.sum}, {"norm", totals.norm}});
  return outcome;
}

const Input& besideInput() {
  static const Input input{
      .role = "data",
      .help = "Open the model beside this data set: with its labels, and the fit to it.",
      .flag = "data"};
  return input;
}

/// Where "FILE.npz:ARRAY" parts, if the input has that form.
std::size_t arrayColon(const std::string& input) {
  std::error_code unreachable;
  const std::size_t colon = input.rfind(':');
  const std::string file = lowerCase(input.substr(0, colon));
  const bool holdsArrays =
      file.ends_with(".npz") || file.ends_with(".mat") || file.ends_with(".h5");
  return holdsArrays && file.find(kItemMarker) == std::string::npos &&
                 !fs::exists(input, unreachable)
             ? colon
             : std::string::npos;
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
  ReadResult result = readFile(path, readOptions(completed), profiler.job());
  std::string name = (path.extension() == ".gz" ? path.stem() : path).stem().string();
  if (const auto array = argument<std::string>(completed, "array")) name += " " + *array;
  const auto* tensor = std::get_if<TensorPtr>(&result.content);
  Item item = tensor != nullptr ? makeDataItem(name, *tensor, result.report)
                                : makeModelItem(name, std::get<CpPtr>(result.content));
  item.recipe = {"read", fs::absolute(path).lexically_normal().string(), completed};
  item.warnings = std::move(result.warnings);
  item.addAttributes(result.attributes);
  if (readOptions(completed).noValues && !result.report.format.starts_with("FROSTT")) {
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

Operation readOperation() {
  return {.key = "read",
          .title = "Open",
          .help = "Read a data set or a model from a file.",
          .spelledAs = "info",
          .made = "read",
          .inputs = {besideInput()},
          .text = Words{"file", "FILE", "", true},
          .parameters =
              [](const Arguments&) {
                return std::vector(readParameters().begin(), readParameters().end());
              },
          .yield = Yield::ItsInput,
          .jobTitle =
              [](const Call& call) { return "Open " + fs::path(call.text).filename().string(); },
          .run = readFileItem};
}

Operation infoOperation() {
  return {.key = "info",
          .title = "Describe",
          .help = "Describe a data set or a model.",
          .inputs = {{.role = "INPUT", .accepts = Accepts::Any, .kept = Kept::Not}, besideInput()},
          .yield = Yield::ItsInput,
          .run = describeInput};
}

Operation convertOperation() {
  Operation convert = infoOperation();
  convert.key = "convert";
  convert.title = "Convert";
  convert.help = "Write a data set or a model in another format.";
  convert.parameters = [](const Arguments&) {
    return std::vector{threadsParameter(), absentParameter()};
  };
  convert.needsOutput = true;
  return convert;
}

fs::path fileOfInput(const std::string& input) {
  if (const std::size_t colon = arrayColon(input); colon != std::string::npos)
    return input.substr(0, colon);
  std::error_code unreachable;
  const std::size_t marker = lowerCase(input).find(kItemMarker);
  if (marker == std::string::npos || fs::exists(input, unreachable)) return input;
  return input.substr(0, marker + kItemMarker.size() - 1);
}

Item loadInput(const std::string& input, Wanted wanted, const Arguments& arguments, const Job& job,
               std::shared_ptr<const Project>* project) {
  std::error_code unreachable;
  if (const std::size_t colon = arrayColon(input); colon != std::string::npos) {
    Arguments picking = arguments;
    picking["array"] = input.substr(colon + 1);
    return readItem(input.substr(0, colon), picking, job);
  }
  const bool isFile = fs::exists(input, unreachable);
  const auto random = isFile ? std::nullopt : parseRandomOperand(input);
  const std::size_t marker = isFile ? std::string::npos : lowerCase(input).find(kItemMarker);
  if (!random && marker == std::string::npos && !looksLikeProject(input))
    return readItem(input, arguments, job);

  const std::size_t name = marker + kItemMarker.size();
  Item item = random ? itemOf(*random)
              : isFile
                  ? projectItem(input, std::nullopt, wanted, project)
                  : projectItem(input.substr(0, name - 1), input.substr(name), wanted, project);
  if (random) item.name = item.recipe.input = input;
  for (const auto& [flag, value] : arguments) {
    if (flag == "non-finite") continue;
    item.warnings.push_back(
        formatted("--{} is for reading other formats, and had no effect on {}.", flag, item.name));
  }
  return item;
}

}  // namespace fibra
