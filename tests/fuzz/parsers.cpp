// libFuzzer's entry to the parsers that Fibra has of its own. FIBRA_FUZZ names the one to try.
// Each may throw an `Error`. Any other exception is a finding, as is a result that does not hold.

#include <tbb/global_control.h>
#include <zip.h>

#include <cmath>
#include <cstdlib>
#include <fstream>
#include <map>
#include <sstream>

#include "../expression/fixture.hpp"
#include "fibra/base/list_text.hpp"
#include "fibra/io/arrays/array_files.hpp"
#include "fibra/io/arrays/binsparse_descriptor.hpp"
#include "fibra/models/tables.hpp"
#include "fibra/operations/cluster/mpirun.hpp"
#include "fibra/operations/cp_operation.hpp"
#include "fibra/operations/data/import_operation.hpp"
#include "fibra/operations/fit/fitting.hpp"
#include "fibra/operations/models/cells.hpp"
#include "fibra/operations/operand.hpp"
#include "fibra/prepare/formula.hpp"
#include "fibra/prepare/selection.hpp"
#include "fibra/project/manifest.hpp"
#include "fibra/table/cells/bins.hpp"
#include "fibra/table/cells/label_order.hpp"
#include "fibra/table/output/table_writer.hpp"
#include "fibra/table/rows/row_filter.hpp"

using namespace fibra;
using namespace fibra::testing;

namespace {

void require(bool holds, const char* what) {
  if (!holds) throw std::logic_error(what);
}

template <class Action>
void mayRefuse(const Action& action) {
  try {
    action();
  } catch (const Error& refusal) {
    require(*refusal.what() != '\0', "a refusal has no text");
  }
}

std::filesystem::path fileWith(std::string_view name, const std::string& bytes) {
  static const Scratch scratch;
  return scratch.write(name, bytes);
}

std::vector<std::string> linesOf(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

void check(const Modes& modes) {
  require(modes.size() <= kMaxOrder, "too many modes");
  for (const Mode& mode : modes)
    require(!mode.labels || mode.labels->size() == mode.length, "labels do not fit their mode");
}

void check(const TensorPtr& tensor) {
  check(tensor->modes());
  for (std::size_t n = 0; n < tensor->order(); ++n) {
    require(tensor->indices(n).size() == tensor->entryCount(), "an entry lacks an index");
    for (const Index index : tensor->indices(n))
      require(index < tensor->length(n), "an index lies outside its mode");
  }
}

void check(const CpPtr& model) {
  check(model->modes);
  require(model->factors.size() == model->modes.size(), "a mode lacks its factor");
  for (std::size_t n = 0; n < model->modes.size(); ++n) {
    require(model->factors[n].rows() == model->modes[n].length &&
                model->factors[n].columns() == model->weights.size(),
            "a factor has the wrong size");
  }
}

/// Reads the file, and answers what it asks with the first option.
void read(const std::filesystem::path& path, ReadOptions options = {}) {
  const auto attempt = [&] {
    std::visit([](const auto& content) { check(content); }, readFile(path, options).content);
  };
  try {
    attempt();
  } catch (const NeedsChoice& choice) {
    options.complexPart = ComplexPart::Magnitude;
    options.matrixOrder = MatrixOrder::ByRows;
    options.lines = LineMeaning::Entry;
    if (!choice.options().empty()) options.array = choice.options().front().key;
    attempt();
  }
}

/// Text formats, .npy, .npz, netCDF-3, and MAT 4 and 5. HDF5 is parsed by its own library.
void files(const std::string& bytes) {
  if (bytes.find("\x89HDF") != std::string::npos) return;
  const std::filesystem::path path = fileWith("data", bytes);
  mayRefuse([&] { read(path); });
  for (const LineMeaning lines : {LineMeaning::Edge, LineMeaning::Row})
    mayRefuse([&] { read(path, {.lines = lines}); });
  read(path, {.noValues = true, .keepNonFinite = true});
}

void labels(const std::string& bytes) {
  fileWith("labelled.tns.mode-1-name.map", bytes);
  read(fileWith("labelled.tns", "1 1 1\n3 2 1\n"));
}

void binsparse(const std::string& text) {
  const io::BinsparseDescriptor descriptor = io::parseBinsparse(text);
  for (const std::size_t mode : descriptor.modeOrder)
    require(mode < descriptor.shape.size(), "a level names no mode");
}

void tables(const std::string& bytes) {
  if (bytes.starts_with("PAR1")) return;
  ImportRequest request{{fileWith("table.csv", bytes)}};
  const table::Preview preview = previewImport(request);
  request.modes = preview.proposedModes;
  request.arguments = proposedArguments(preview);
  check(runImport(request).tensor());
}

/// A workbook's sheet, styles and index, parted by form feeds. They are packed here, as
/// changing a packed byte only breaks a checksum.
void sheets(const std::string& text) {
  const std::filesystem::path path = fileWith("book.xlsx", "");
  writeWorkbook(std::array{cellTable(tensorOf({1}, {{1, 1}}))}, path);
  zip_t* archive = zip_open(path.c_str(), 0, nullptr);
  std::size_t start = 0;
  for (const char* member : {"xl/worksheets/sheet1.xml", "xl/styles.xml", "xl/workbook.xml"}) {
    if (start >= text.size()) break;
    const std::size_t end = std::min(text.find('\f', start), text.size());
    zip_file_add(archive, member, zip_source_buffer(archive, &text[start], end - start, 0),
                 ZIP_FL_OVERWRITE);
    start = end + 1;
  }
  require(zip_close(archive) == 0, "the workbook was not packed");
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  tables(bytes.str());
}

/// A filter, a zone and then cells, a line each.
void cells(const std::string& text) {
  const std::vector<std::string> lines = linesOf(text);
  if (lines.size() < 3) return;
  table::Clock zone(table::TimeZone("UTC"));
  mayRefuse([&] { zone = table::Clock(table::TimeZone(lines[1])); });
  table::CellReader reader({}, zone);
  for (const std::string& cell : std::span(lines).subspan(2)) {
    mayRefuse(
        [&] { table::RowFilter(table::parseFilter(lines[0]), {}, zone).judge(cell, reader); });
    mayRefuse([&] {
      const std::optional<double> number = reader.number(cell);
      require(!number || std::isfinite(*number), "a number is not finite");
      for (const table::ModeSpec& mode :
           {table::ModeSpec{"", table::Bin::Log10}, {"", table::Bin::Width, 0.1}}) {
        if (const auto bin = number ? table::binOfNumber(mode, *number) : std::nullopt)
          require(!table::labelOf(mode, *bin).empty(), "a bin has no label");
      }
    });
    mayRefuse([&] {
      const std::optional<table::LocalTime> time = reader.time(cell);
      for (const table::BinName& name : table::binNames()) {
        if (!time || !table::binsTimes(name.bin)) continue;
        require(!table::labelOf({"", name.bin}, table::binOfTime(name.bin, time->seconds)).empty(),
                "a bin has no label");
      }
    });
  }
  const std::vector<std::string_view> views(lines.begin(), lines.end());
  std::vector<Index> order = table::orderLabels(views).sorted;
  std::ranges::sort(order);
  require(order.size() == lines.size() && std::ranges::adjacent_find(order) == order.end(),
          "the labels' order is no permutation");
}

/// What people type for a parameter. That which is printed must be read back as it was.
void arguments(const std::string& text) {
  static const std::vector<Parameter> ofCp = cpParameters();
  for (const Parameters parameters : {Parameters(ofCp), importParameters()}) {
    for (const Parameter& parameter : parameters) {
      mayRefuse([&] {
        const Value value = parseValue(parameter, text);
        require(parseValue(parameter, valueText(parameter, value)) == value, "a value changed");
      });
    }
  }
  mayRefuse([&] {
    const table::ModeSpec mode = table::parseMode(text);
    require(table::parseMode(table::textOf(mode)) == mode, "a mode changed");
  });
  mayRefuse([&] {
    const table::Filter filter = table::parseFilter(text);
    require(table::parseFilter(table::textOf(filter)) == filter, "a filter changed");
  });
  mayRefuse([&] {
    const std::vector<std::string> items = splitList(text);
    require(splitList(joinList(items)) == items, "a list changed");
  });
  mayRefuse([&] { parseRanks(text, ','); });
  mayRefuse([&] { parseRandomOperand(text); });
  mayRefuse([&] { namesOtherHosts(fileWith("hosts", text)); });
  Modes modes = unlabelledModes({3, 5});
  modes[0].labels = std::make_shared<std::vector<std::string>>(
      std::vector<std::string>{"2024-01-31", "7", "a, b"});
  mayRefuse([&] {
    const Cell cell = parseCells(modes, {&text, 1}).at(0);
    require(cell.at(0) < 3 && cell.at(1) < 5, "a cell lies outside its modes");
  });
  mayRefuse([&] { prepare::parseCellTest(text, modes).holds(Cell{1, 4}, 2); });
  for (const std::size_t mode : {0, 1}) mayRefuse([&] { prepare::select(modes, mode, {text}); });
}

void expressions(const std::string& text) {
  Workbench bench;
  bench.options.setup.memoryLimit = 1 << 20;
  bench.add("A", tensorOf({3, 3}, {{1, 2, 1}, {2, 1, -2}, {2, 3, 0.5}, {3, 3, 4}}));
  bench.add("X", tensorOf({3, 3, 2}, {{1, 2, 1, 1}, {3, 1, 2, 3}}));
  bench.add("U", denseTensor({3, 2}, 1));
  bench.add("x", denseTensor({3}, 2));
  const TensorPtr optimised = bench.run(text).tensor;
  check(optimised);
  bench.optimize = false;
  require(bench.run(text).tensor->shape() == optimised->shape(), "optimising changed the shape");
}

void manifests(const std::string& text) {
  const auto open = [](const std::string& manifest) { return parseManifest(manifest, nullptr); };
  const std::string saved = printManifest(open(text));
  try {
    require(printManifest(open(saved)) == saved, "saving changed a project");
  } catch (const Error&) {
    require(false, "a saved project does not open");
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  static const std::map<std::string, void (*)(const std::string&)> parsers{
      {"files", files},         {"labels", labels},           {"binsparse", binsparse},
      {"tables", tables},       {"sheets", sheets},           {"cells", cells},
      {"arguments", arguments}, {"expressions", expressions}, {"manifests", manifests}};
  static const tbb::global_control serial(tbb::global_control::max_allowed_parallelism, 1);
  static const auto parser = parsers.at(qgetenv("FIBRA_FUZZ").toStdString());
  mayRefuse([&] { parser({bytes, size}); });
  return 0;
}
