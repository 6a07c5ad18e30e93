#include "fibra/io/labels/distinct_labels.hpp"

#include <unordered_map>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"

namespace fibra::io {
namespace {

/// Returns whether any label was changed.
bool numberRepeats(Mode& mode, std::size_t position, std::vector<std::string>& warnings) {
  if (!mode.labels) return false;
  struct Uses {
    Index count = 0;
    Index lastNumber = 0;
  };
  std::unordered_map<std::string_view, Uses> uses(mode.length);
  for (const std::string& label : *mode.labels) ++uses[label].count;
  if (uses.size() == mode.length) return false;

  std::vector<std::string> labels = *mode.labels;
  std::size_t changed = 0;
  std::string example;
  for (std::string& label : labels) {
    Uses& own = uses.at(label);
    if (own.count == 1) continue;
    const std::string stem = label.empty() ? "" : label + ' ';
    do {
      label = formatted("{}({})", stem, ++own.lastNumber);
    } while (uses.contains(label));
    if (changed++ == 0) example = label;
  }
  warnings.push_back(formatted("{} labels of {} were not distinct, and were numbered, as \"{}\".",
                               formatCount(changed), mode.title(position), example));
  mode.labels = std::make_shared<const std::vector<std::string>>(std::move(labels));
  return true;
}

}  // namespace

void makeLabelsDistinct(ReadResult& result) {
  const auto* tensor = std::get_if<TensorPtr>(&result.content);
  Modes modes = tensor != nullptr ? (*tensor)->modes() : std::get<CpPtr>(result.content)->modes;
  bool changed = false;
  for (std::size_t n = 0; n < modes.size(); ++n)
    changed |= numberRepeats(modes[n], n, result.warnings);
  if (!changed) return;
  if (tensor != nullptr) {
    result.content = std::make_shared<const SparseTensor>((*tensor)->withModes(std::move(modes)));
  } else {
    CpModel model = *std::get<CpPtr>(result.content);
    model.modes = std::move(modes);
    result.content = std::make_shared<const CpModel>(std::move(model));
  }
}

}  // namespace fibra::io
