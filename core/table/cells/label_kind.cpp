#include "fibra/table/cells/label_kind.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "fibra/base/format.hpp"
#include "fibra/table/cells/cell_text.hpp"
#include "fibra/table/cells/readings.hpp"

namespace fibra::table {
namespace {

/// "id1", "user_id", "storeID", "Zip code"
bool namesIds(const std::string& heading) {
  static const std::set<std::string, std::less<>> kWords{
      "id",      "ids",     "code",    "zip",         "key",     "no",   "nr",
      "subject", "sample",  "patient", "participant", "person",  "user", "customer",
      "item",    "product", "store",   "site",        "station", "port", "status"};
  std::string word;
  for (std::size_t k = 0; k <= heading.size(); ++k) {
    const char c = k < heading.size() ? heading[k] : ' ';
    const bool upper = c >= 'A' && c <= 'Z';
    const bool letter = upper || (c >= 'a' && c <= 'z');
    if (!letter || (upper && !word.empty() && word.back() >= 'a')) {
      if (kWords.contains(lowerCase(word))) return true;
      word.clear();
    }
    if (letter) word += c;
  }
  return false;
}

/// Large, and at uneven steps. Years and wavelengths are smaller, or on a grid.
bool areScatteredCodes(const std::vector<std::string>& labels) {
  std::set<double> steps;
  for (std::size_t k = 1; k < labels.size(); ++k)
    steps.insert(plainNumber(labels[k]).value_or(0) - plainNumber(labels[k - 1]).value_or(0));
  return labels.size() > 4 && labels[0].size() > 4 && 2 * steps.size() > labels.size();
}

}  // namespace

LabelKind kindOfImported(const Mode& mode, const ModeSpec& spec) {
  if (spec.bin == Bin::Category || !mode.labels) return LabelKind::Category;
  if (spec.bin != Bin::None) return binsTimes(spec.bin) ? LabelKind::Time : LabelKind::Number;
  const std::vector<std::string>& labels = *mode.labels;
  const auto all = [&](auto holds) { return std::ranges::all_of(labels, holds); };
  if (!all([](const std::string& label) { return plainNumber(label).has_value(); })) {
    // Only these are sure to lie in the order of time.
    const auto isIsoDate = [](const std::string& label) {
      return label.find('-') == 4 && timeReadings(label).possible != 0;
    };
    return all(isIsoDate) ? LabelKind::Time : LabelKind::Category;
  }
  if (!all([](const std::string& label) { return std::ranges::all_of(label, isDigit); }))
    return LabelKind::Number;
  const bool padded =
      !all([](const std::string& label) { return label.size() < 3 || label[0] != '0'; });
  return spec.shared != 0 || padded || namesIds(mode.name) || areScatteredCodes(labels)
             ? LabelKind::Category
             : LabelKind::Number;
}

bool isUnit(std::string_view text) {
  static const std::set<std::string_view> kUnits{
      "nm",   "µm",  "um",   "mm",   "cm",  "m",    "km",  "cm-1",  "1/cm", "ns",  "µs", "us",
      "ms",   "s",   "sec",  "min",  "h",   "Hz",   "kHz", "MHz",   "ppm",  "ppb", "%",  "°C",
      "degC", "°F",  "K",    "mg",   "g",   "kg",   "ml",  "mL",    "L",    "mV",  "V",  "mA",
      "W",    "kW",  "kWh",  "Pa",   "hPa", "kPa",  "bar", "eV",    "Da",   "m/z", "mM", "µM",
      "nM",   "mol", "mmol", "a.u.", "AU",  "R.U.", "cps", "counts"};
  const std::size_t slash = text.find('/');
  return kUnits.contains(text) ||
         (slash != std::string_view::npos && kUnits.contains(text.substr(0, slash)) &&
          kUnits.contains(text.substr(slash + 1)));
}

std::string unitIn(std::string_view heading) {
  const std::size_t open = heading.find_last_of("([");
  if (open == std::string_view::npos || (!heading.ends_with(')') && !heading.ends_with(']')))
    return {};
  const std::string_view unit = heading.substr(open + 1, heading.size() - open - 2);
  return std::string(isUnit(unit) ? unit : "");
}

}  // namespace fibra::table
