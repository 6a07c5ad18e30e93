#include "fibra/io/arrays/stored_labels.hpp"

#include <algorithm>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/io/unicode.hpp"

namespace fibra::io {
namespace {

std::optional<std::vector<std::string>> usableTexts(ArrayReader& reader, const StoredArray* array,
                                                    std::uint64_t count) {
  if (array == nullptr || array->kind == StoredArray::Kind::Group || array->count() == 0)
    return std::nullopt;
  std::string problem;
  if (array->kind != StoredArray::Kind::Texts) {
    problem = array->kind == StoredArray::Kind::Numbers ? "holds numbers." : array->problem;
  } else if (array->count() != count) {
    problem = formatted("has {}, not {}.", formatCount(array->count(), "text", "texts"),
                        formatCount(count));
  } else {
    std::vector<std::string> texts = reader.texts(*array);
    const auto isUsable = [](const std::string& text) {
      return text.size() <= kLongestLabel && isUtf8(text);
    };
    if (std::ranges::all_of(texts, isUsable)) return texts;
    problem = "has a text that is longer than 4,096 bytes, or is not Unicode.";
  }
  reader.warn(formatted("{} was not used as labels: it {}", array->name, problem));
  return std::nullopt;
}

}  // namespace

void attachLabels(ArrayReader& reader, Mode& mode, const StoredArray* labels) {
  if (auto texts = usableTexts(reader, labels, mode.length))
    mode.labels = std::make_shared<const std::vector<std::string>>(std::move(*texts));
}

Modes modesIn(const Catalogue& catalogue, const std::string& group, const Shape& shape) {
  Modes modes = unlabelledModes(shape);
  const auto names =
      usableTexts(catalogue.reader(), catalogue.find(group, "mode_names"), shape.size());
  for (std::size_t n = 0; n < modes.size(); ++n) {
    if (names) modes[n].name = names->at(n);
    const StoredArray* labels = catalogue.find(group, formatted("labels_{}", n));
    attachLabels(catalogue.reader(), modes[n],
                 labels != nullptr ? labels : catalogue.find(group, formatted("labels/{}", n + 1)));
  }
  return modes;
}

bool hasNames(const Modes& modes) {
  return std::ranges::any_of(modes, [](const Mode& mode) { return !mode.name.empty(); });
}

std::vector<std::string> namesOf(const Modes& modes) {
  std::vector<std::string> names;
  for (const Mode& mode : modes) names.push_back(mode.name);
  return names;
}

}  // namespace fibra::io
