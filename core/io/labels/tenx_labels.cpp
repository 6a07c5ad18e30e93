#include "fibra/io/labels/tenx_labels.hpp"

#include <algorithm>
#include <map>

#include "fibra/base/formatted.hpp"
#include "fibra/base/list_text.hpp"
#include "fibra/io/labels/label_files.hpp"

namespace fibra::io {
namespace {

namespace fs = std::filesystem;
using Texts = std::vector<std::string>;

/// R writes its texts in quotes.
std::string unquoted(std::string_view field) {
  field = trimmed(field);
  return field.starts_with('"') ? splitList(field).front() : std::string(field);
}

}  // namespace

std::shared_ptr<const Texts> featureLabels(Texts names, const Texts& identifiers) {
  std::map<std::string, int> uses;
  for (const std::string& name : names) ++uses[name];
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (uses[names[i]] > 1 && names[i] != identifiers[i]) names[i] += " (" + identifiers[i] + ")";
  }
  return std::make_shared<const Texts>(std::move(names));
}

std::vector<fs::path> tenXLabelFiles(const fs::path& file) {
  constexpr std::string_view kEnding = "matrix.mtx";
  const std::string name = (file.extension() == ".gz" ? file.stem() : file.filename()).string();
  if (!name.ends_with(kEnding)) return {};
  const auto find = [&](std::initializer_list<const char*> endings) {
    for (const char* ending : endings) {
      fs::path path = file.parent_path() / (name.substr(0, name.size() - kEnding.size()) + ending);
      if (std::error_code unreachable; fs::exists(path, unreachable)) return path;
    }
    return fs::path();
  };
  const fs::path features = find({"features.tsv.gz", "features.tsv", "genes.tsv.gz", "genes.tsv"});
  const fs::path barcodes = find({"barcodes.tsv.gz", "barcodes.tsv"});
  if (features.empty() || barcodes.empty()) return {};
  return {features, barcodes};
}

std::optional<fs::path> matrixInFolder(const fs::path& folder) {
  std::vector<fs::path> found;
  std::error_code noFolder;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, noFolder)) {
    if (!tenXLabelFiles(entry.path()).empty()) found.push_back(entry.path());
  }
  // A matrix may be there both packed and unpacked. Several of other names are several samples.
  std::ranges::sort(found);
  const bool one =
      found.size() == 1 || (found.size() == 2 && found[1].stem() == found[0].filename());
  return one ? std::optional(found[0]) : std::nullopt;
}

Modes tenXTextModes(const fs::path& file, const Shape& shape, Texts& warnings) {
  const std::vector<fs::path> files = tenXLabelFiles(file);
  if (shape.size() != 2 || files.empty()) return unlabelledModes(shape);
  try {
    // A feature's line has its identifier, then its name and more, parted by tabs.
    Texts identifiers = readLabelFile(files[0], 0, shape[0]);
    Texts names;
    for (std::string& line : identifiers) {
      const std::size_t tab = line.find('\t');
      const std::string_view rest = std::string_view(line).substr(tab + 1);
      names.push_back(unquoted(rest.substr(0, rest.find('\t'))));
      line = unquoted(line.substr(0, tab));
      if (names.back().empty()) names.back() = line;
    }
    Texts cells = readLabelFile(files[1], 1, shape[1]);
    std::ranges::transform(cells, cells.begin(), unquoted);
    return {{shape[0], "feature", featureLabels(std::move(names), identifiers)},
            {shape[1], "barcode", std::make_shared<const Texts>(std::move(cells))}};
  } catch (const Error& error) {
    warnings.push_back(formatted("The label files were not used. {}", error.what()));
    return unlabelledModes(shape);
  }
}

}  // namespace fibra::io
