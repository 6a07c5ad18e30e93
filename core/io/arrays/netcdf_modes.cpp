#include "fibra/io/arrays/netcdf_modes.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <sstream>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/io/arrays/netcdf_values.hpp"
#include "fibra/io/arrays/stored_labels.hpp"

namespace fibra::io {
namespace {

using Labels = std::vector<std::string>;

std::string attributeOf(const StoredArray& array, const char* name) {
  const auto found = array.textAttributes.find(name);
  return found == array.textAttributes.end() ? "" : found->second;
}

/// None unless the unit is CF's, in UTC and on the Gregorian calendar.
std::optional<Labels> datesOf(std::span<const double> counts, const StoredArray& array) {
  using namespace std::chrono;
  static const std::map<std::string, double> kSeconds{
      {"day", 86400},        {"hour", 3600},        {"minute", 60},      {"second", 1},
      {"millisecond", 1e-3}, {"microsecond", 1e-6}, {"nanosecond", 1e-9}};
  std::string text = lowerCase(attributeOf(array, "units"));
  const std::size_t since = text.find(" since ");
  const std::string calendar = lowerCase(attributeOf(array, "calendar"));
  if (since == std::string::npos || since == 0 ||
      (!calendar.empty() && calendar != "standard" && !calendar.ends_with("gregorian")))
    return std::nullopt;
  const auto unit = kSeconds.find(text.substr(0, since - (text[since - 1] == 's' ? 1 : 0)));
  text.erase(0, since + 7);
  std::ranges::replace_if(text, [](char c) { return c != '.' && (c < '0' || c > '9'); }, ' ');
  std::istringstream words(text);
  std::array<double, 8> parts{};  // From the year to the second, and then an offset.
  for (double& part : parts) words >> part;
  if (unit == kSeconds.end() || parts[6] != 0 || parts[7] != 0 || std::ranges::max(parts) > 9999 ||
      (parts[0] < 1583 && calendar != "proleptic_gregorian"))
    return std::nullopt;
  const year_month_day origin =
      year(static_cast<int>(parts[0])) / static_cast<int>(parts[1]) / static_cast<int>(parts[2]);
  std::vector<sys_seconds> moments;
  for (const double count : counts) {
    const double offset =
        std::round(count * unit->second + parts[3] * 3600 + parts[4] * 60 + parts[5]);
    if (!origin.ok() || !(std::abs(offset) < 2e11)) return std::nullopt;
    moments.push_back(sys_days(origin) + seconds(static_cast<std::int64_t>(offset)));
  }
  const auto allWhole = [&](int length) {
    return std::ranges::all_of(
        moments, [=](sys_seconds at) { return at.time_since_epoch().count() % length == 0; });
  };
  const std::size_t cut = allWhole(86400) ? 9 : allWhole(60) ? 3 : 0;
  Labels labels;
  for (const sys_seconds at : moments) {
    const year_month_day date = floor<days>(at);
    const hh_mm_ss clock(at - floor<days>(at));
    std::string& label = labels.emplace_back(
        formatted("{:04}-{:02}-{:02} {:02}:{:02}:{:02}", static_cast<int>(date.year()),
                  static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()),
                  clock.hours().count(), clock.minutes().count(), clock.seconds().count()));
    label.resize(label.size() - cut);
  }
  return labels;
}

void labelByNumbers(const Catalogue& catalogue, const StoredArray& array, Mode& mode) {
  Buffer<double> numbers = catalogue.reader().values(array);
  unpackNetCdf(catalogue, array, numbers);
  std::optional<Labels> labels = datesOf(numbers, array);
  if (labels) {
    mode.kind = LabelKind::Time;
  } else {
    mode.unit = attributeOf(array, "units");
    labels.emplace();
    for (const double number : numbers) {
      labels->push_back(number == std::floor(number) && std::abs(number) < 0x1p63
                            ? formatted("{:.0f}", number)
                        : array.type == "float32" ? formatted("{}", static_cast<float>(number))
                                                  : formatted("{}", number));
    }
  }
  mode.labels = std::make_shared<const Labels>(std::move(*labels));
}

}  // namespace

Modes modesOfDimensions(const Catalogue& catalogue, const std::string& name, const Shape& shape) {
  Modes modes = unlabelledModes(shape);
  const std::vector<std::string>& dimensions = catalogue.need("", name).dimensions;
  for (std::size_t n = 0; n < modes.size() && dimensions.size() == modes.size(); ++n) {
    modes[n].name = dimensions[n].substr(dimensions[n].rfind('/') + 1);
    const StoredArray* coordinates = catalogue.find("", dimensions[n]);
    if (coordinates == nullptr || dimensions[n] == name || coordinates->count() != shape[n])
      continue;
    if (coordinates->kind == StoredArray::Kind::Numbers && !coordinates->complex) {
      labelByNumbers(catalogue, *coordinates, modes[n]);
    } else {
      attachLabels(catalogue.reader(), modes[n], coordinates);
    }
  }
  return modes;
}

}  // namespace fibra::io
