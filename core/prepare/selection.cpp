#include "fibra/prepare/selection.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "fibra/base/error_text.hpp"
#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/base/list_text.hpp"
#include "fibra/table/cells/cell_text.hpp"
#include "fibra/table/rows/row_filter.hpp"

namespace fibra::prepare {
namespace {

using table::Comparison;

Runs intersection(const Runs& a, const Runs& b) {
  Runs both;
  for (auto x = a.begin(), y = b.begin(); x != a.end() && y != b.end();) {
    const Run common{std::max(x->first, y->first), std::min(x->end, y->end)};
    if (common.first < common.end) both.push_back(common);
    ++(x->end < y->end ? x : y);
  }
  return both;
}

Runs complement(const Runs& runs, Index length) {
  Runs others;
  Index first = 0;
  for (const Run& run : runs) {
    if (first < run.first) others.push_back({first, run.first});
    first = run.end;
  }
  if (first < length) others.push_back({first, length});
  return others;
}

class Finder {
 public:
  Finder(const Mode& mode, std::size_t position) : mode_(mode), title_(mode.title(position)) {}

  Runs listed(const std::vector<std::string>& names) const {
    std::vector<Index> indices;
    if (mode_.labels) {
      std::map<std::string_view, bool> found;
      for (const std::string& name : names) found[name] = false;
      for (Index index = 0; index < mode_.length; ++index) {
        const auto name = found.find((*mode_.labels)[index]);
        if (name == found.end()) continue;
        name->second = true;
        indices.push_back(index);
      }
      for (const auto& [name, present] : found) {
        if (!present) refuse(name);
      }
    } else {
      for (const std::string& name : names) indices.push_back(numbered(name));
      std::ranges::sort(indices);
      indices.erase(std::ranges::unique(indices).begin(), indices.end());
    }
    Runs runs;
    for (const Index index : indices) append(runs, index);
    return runs;
  }

  /// `side` is AtLeast or AtMost.
  Runs bounded(const std::string& bound, Comparison side) const {
    if (!mode_.labels || std::ranges::count(*mode_.labels, bound) > 0) {
      const Runs at = listed({bound});
      return {side == Comparison::AtLeast ? Run{at.front().first, mode_.length}
                                          : Run{0, at.back().end}};
    }
    const table::Clock clock(table::TimeZone(""));
    const table::RowFilter filter({title_, side, bound}, {}, clock);
    if (!filter.readsNumbers() && !filter.readsTimes()) refuse(bound);
    table::Conventions conventions;
    conventions[table::Matter::Decimal] = {table::only(table::DecimalMark::Point),
                                           table::Convention::Origin::Given};
    table::CellReader reader(conventions, clock);
    Runs runs;
    for (Index index = 0; index < mode_.length; ++index) {
      const table::Fate fate = filter.judge((*mode_.labels)[index], reader);
      if (fate == table::Fate::Unreadable) refuse(bound);
      if (fate == table::Fate::Kept) append(runs, index);
    }
    return runs;
  }

 private:
  Index numbered(const std::string& name) const {
    const double number = table::plainNumber(name).value_or(0);
    if (number < 1 || number > mode_.length || number != std::floor(number)) {
      throw Error(
          formatted("{} has no labels, and its indices run from 1 to {}. \"{}\" is not one.",
                    title_, formatCount(mode_.length), name));
    }
    return static_cast<Index>(number - 1);
  }

  [[noreturn]] void refuse(std::string_view name) const {
    throw Error(formatted("{} has no label \"{}\". Its labels run from \"{}\" to \"{}\".", title_,
                          name, mode_.label(0), mode_.label(mode_.length - 1)));
  }

  const Mode& mode_;
  std::string title_;
};

}  // namespace

std::size_t findMode(const Modes& modes, const std::string& name) {
  std::vector<std::size_t> exact;
  std::vector<std::size_t> alike;
  std::string titles;
  for (std::size_t n = 0; n < modes.size(); ++n) {
    if (name == std::to_string(n + 1)) return n;
    if (modes[n].title(n) == name) exact.push_back(n);
    if (table::folded(modes[n].title(n)) == table::folded(name)) alike.push_back(n);
    titles += formatted("{}{} \"{}\"", n == 0 ? "" : ", ", n + 1, modes[n].title(n));
  }
  if (exact.size() == 1 || alike.size() == 1) return (exact.empty() ? alike : exact).front();
  throw Error(formatted("The data has {} \"{}\". Give a mode's name or number: {}.",
                        alike.empty() ? "no mode" : "several modes named", name, titles));
}

std::string modeKey(const Modes& modes, std::size_t mode) {
  const std::string& name = modes[mode].name;
  bool plain = name.find_first_not_of("0123456789") != std::string::npos && trimmed(name) == name;
  for (std::size_t n = 0; n < modes.size(); ++n)
    plain = plain && (n == mode || modes[n].title(n) != name);
  return plain ? name : std::to_string(mode + 1);
}

bool listsMode(const std::string& list, const Modes& modes, std::size_t mode) {
  return std::ranges::any_of(splitList(list), [&](const std::string& key) {
    bool names = false;
    failureOf([&] { names = findMode(modes, key) == mode; });
    return names;
  });
}

Runs select(const Modes& modes, std::size_t mode, const Selection& selection) {
  const Index length = modes[mode].length;
  const Finder finder(modes[mode], mode);
  Runs runs = complement({}, length);
  if (!runs.empty()) {
    if (selection.from)
      runs = intersection(runs, finder.bounded(*selection.from, Comparison::AtLeast));
    if (selection.to) runs = intersection(runs, finder.bounded(*selection.to, Comparison::AtMost));
    if (!selection.keep.empty()) runs = intersection(runs, finder.listed(selection.keep));
    runs = intersection(runs, complement(finder.listed(selection.drop), length));
  }
  if (runs.empty()) throw Error(formatted("That leaves no index of {}.", modes[mode].title(mode)));
  return runs;
}

}  // namespace fibra::prepare
