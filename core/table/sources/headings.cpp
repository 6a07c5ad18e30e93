#include "fibra/table/sources/headings.hpp"

#include <algorithm>
#include <set>

#include "fibra/base/formatted.hpp"
#include "fibra/base/list_text.hpp"
#include "fibra/io/text/fields.hpp"
#include "fibra/table/cells/cell_text.hpp"
#include "fibra/table/cells/readings.hpp"
#include "fibra/table/sources/parts.hpp"

namespace fibra::table {
namespace {

std::set<std::string, std::less<>> firstColumnOf(const std::filesystem::path& path) {
  const Spec spec{.files = {path}, .dialect = {.header = false, .skip = 0}};
  std::vector<std::string> notes;
  const std::unique_ptr<Source> source = openSource(partsOf(spec, notes).front(), spec);
  std::set<std::string, std::less<>> labels;
  Cells cells;
  while (const std::unique_ptr<Batch> batch = source->next(std::array<std::size_t, 1>{})) {
    batch->parse(1);
    batch->read(0, cells);
    for (const std::string_view cell : cells) labels.insert(composed(cleaned(cell)).value_or(""));
  }
  return labels;
}

/// 230.000 and 230,0 become 230. Whole numbers stay, as 007 may be a code.
void respellNumbers(std::vector<std::string>& labels) {
  std::vector<std::string> spelt = labels;
  const bool commas = haveDecimalCommas(Cells(labels.begin(), labels.end()));
  for (std::string& label : spelt) {
    if (commas) std::ranges::replace(label, ',', '.');
    if (!plainNumber(label)) return;
    if (label.find('.') == std::string::npos || label.find_first_of("eE") != std::string::npos)
      continue;
    label.erase(label.find_last_not_of('0') + 1);
    if (label.ends_with('.')) label.pop_back();
  }
  // 1.1 and 1.10 are two questions of a survey.
  if (std::set(spelt.begin(), spelt.end()).size() == std::set(labels.begin(), labels.end()).size())
    labels = spelt;
}

}  // namespace

std::vector<std::vector<std::string>> labelsOfHeadings(std::vector<std::string> headings,
                                                       const Shaping& shaping,
                                                       std::vector<std::string>& notes) {
  const std::string& sign = shaping.split;
  if (sign.empty()) {
    respellNumbers(headings);
    return {headings};
  }
  const bool listed = !shaping.splitLabels.empty();
  const auto known =
      listed ? firstColumnOf(shaping.splitLabels) : std::set<std::string, std::less<>>();
  std::vector<std::vector<std::string>> labels(2);
  std::string doubtful;
  for (const std::string& heading : headings) {
    std::size_t at = listed ? heading.rfind(sign) : heading.find(sign);
    while (listed && at != std::string::npos && !known.contains(heading.substr(0, at)))
      at = at == 0 ? std::string::npos : heading.rfind(sign, at - 1);
    if (at == std::string::npos) {
      throw Error(formatted(
          "the heading {} {}. If its column holds no values, leave it out (--except).",
          io::excerpt(heading),
          listed ? formatted("starts with no label of {}", shaping.splitLabels.filename().string())
                 : formatted("has no \"{}\" to be split at", sign)));
    }
    if (!listed && doubtful.empty() && at != heading.rfind(sign)) doubtful = heading;
    labels[0].emplace_back(trimmed(std::string_view(heading).substr(0, at)));
    labels[1].emplace_back(trimmed(std::string_view(heading).substr(at + sign.size())));
  }
  if (!doubtful.empty()) {
    notes.push_back(
        formatted("Headings such as {} were split at their first \"{}\". If labels of {} hold one "
                  "too, list those labels in a file (--split-labels).",
                  io::excerpt(doubtful), sign, shaping.columnsAs[0].column));
  }
  std::ranges::for_each(labels, respellNumbers);
  return labels;
}

std::string commonSplit(std::span<const std::string> headings) {
  const auto isFigure = [](const std::string& heading) {
    return plainNumber(heading) || timeReadings(heading).possible != 0;
  };
  if (std::ranges::any_of(headings, isFigure)) return {};
  for (const char sign : std::string_view("|:/_.- ")) {
    std::array<std::set<std::string>, 2> parts;
    const auto splits = [&](const std::string& heading) {
      const std::size_t at = heading.find(sign);
      parts[0].insert(heading.substr(0, at));
      parts[1].insert(heading.substr(at + 1));
      return at != std::string::npos;
    };
    const auto recur = [&](const auto& labels) {
      return labels.size() > 1 && 3 * labels.size() <= 2 * headings.size();
    };
    if (std::ranges::all_of(headings, splits) && std::ranges::all_of(parts, recur)) return {sign};
  }
  return {};
}

bool haveDecimalCommas(std::span<const std::string_view> cells) {
  bool sure = false;
  for (const std::string_view cell : cells) {
    const Readings readings = numberReadings(cell);
    if (cell.find('.') != std::string_view::npos ||
        (!cell.empty() && (readings.possible & only(DecimalMark::Comma)) == 0))
      return false;
    sure = sure || readings.possible == only(DecimalMark::Comma);
  }
  return sure;
}

}  // namespace fibra::table
