#include "fibra/io/arrays/stored_labels.hpp"

#include <algorithm>
#include <cmath>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/base/packed_texts.hpp"
#include "fibra/io/text/unicode.hpp"

namespace fibra::io {
namespace {

/// Whole ones in digits, as an import labels them.
std::vector<std::string> numberTexts(std::span<const double> numbers) {
  std::vector<std::string> texts;
  for (const double number : numbers) {
    const bool whole = number == std::floor(number) && std::abs(number) < 0x1p63;
    texts.push_back(whole ? formatted("{:.0f}", number) : formatted("{}", number));
  }
  return texts;
}

std::optional<std::vector<std::string>> usableTexts(ArrayReader& reader, const StoredArray* array,
                                                    std::uint64_t count) {
  if (array == nullptr || array->kind == StoredArray::Kind::Group || array->count() == 0)
    return std::nullopt;
  if (array->kind == StoredArray::Kind::Numbers && !array->complex && array->count() == count)
    return numberTexts(reader.values(*array));
  std::string problem;
  if (array->kind == StoredArray::Kind::Numbers) {
    problem = formatted("does not hold {} real numbers.", formatCount(count));
  } else if (array->kind != StoredArray::Kind::Texts) {
    problem = array->problem;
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

/// `name_text` and `name_lengths` as one array of texts.
StoredArray packedLabels(ArrayReader& reader, const std::string& name, const StoredArray& text,
                         const StoredArray& lengths) {
  return {.kind = StoredArray::Kind::Texts,
          .name = name,
          .sizes = lengths.sizes,
          .texts = [&](const TextSink& sink) {
            const Buffer<Index> bytes = reader.indices(text);
            for (std::string& label :
                 unpackTexts(std::string(bytes.begin(), bytes.end()), reader.indices(lengths)))
              sink(std::move(label));
          }};
}

}  // namespace

bool isPackedLabels(std::string_view name) {
  name.remove_prefix(name.rfind('/') + 1);
  return name.starts_with("labels_") && (name.ends_with("_text") || name.ends_with("_lengths"));
}

void attachLabels(ArrayReader& reader, Mode& mode, const StoredArray* labels) {
  if (auto texts = usableTexts(reader, labels, mode.length))
    mode.labels = std::make_shared<const std::vector<std::string>>(std::move(*texts));
}

Modes modesIn(const Catalogue& catalogue, const std::string& group, const Shape& shape) {
  Modes modes = unlabelledModes(shape);
  const auto names =
      usableTexts(catalogue.reader(), catalogue.find(group, "mode_names"), shape.size());
  const auto kinds =
      usableTexts(catalogue.reader(), catalogue.find(group, "mode_kinds"), shape.size());
  const auto units =
      usableTexts(catalogue.reader(), catalogue.find(group, "mode_units"), shape.size());
  for (std::size_t n = 0; n < modes.size(); ++n) {
    if (names) modes[n].name = names->at(n);
    if (kinds) modes[n].kind = labelKindOf(kinds->at(n));
    if (units) modes[n].unit = units->at(n);
    const std::string name = formatted("labels_{}", n);
    if (const StoredArray* text = catalogue.find(group, name + "_text")) {
      const StoredArray packed =
          packedLabels(catalogue.reader(), name, *text, catalogue.need(group, name + "_lengths"));
      attachLabels(catalogue.reader(), modes[n], &packed);
      continue;
    }
    const StoredArray* labels = catalogue.find(group, name);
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
