#include "fibra/io/arrays/netcdf_values.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/io/text/fields.hpp"

namespace fibra::io {
namespace {

/// What netCDF leaves in a cell that was never written. Bytes have no such value.
std::optional<double> defaultFill(const StoredArray& array) {
  static const std::map<std::string, double> kFills{
      {"float32", 0x1.ep122},   {"float64", 0x1.ep122},   {"int16", -32767},  {"uint16", 65535},
      {"int32", -2147483647.0}, {"uint32", 4294967295.0}, {"int64", -0x1p63}, {"uint64", 0x1p64}};
  const auto found = kFills.find(array.type);
  return found == kFills.end() ? std::nullopt : std::optional(found->second);
}

class Unpacker {
 public:
  Unpacker(const Catalogue& catalogue, const StoredArray& array, std::span<double> values)
      : catalogue_(catalogue), reader_(catalogue.reader()), array_(array), values_(values) {
    const auto found = array.textAttributes.find("_Unsigned");
    if (found != array.textAttributes.end() && lowerCase(found->second) == "true" &&
        array.type.starts_with("int"))
      wrap_ = std::ldexp(1.0, std::stoi(array.type.substr(3)));
  }

  void unpack() {
    // The default of a signed type lies in the midst of the unsigned values.
    if (const auto fill = defaultFill(array_);
        fill && wrap_ == 0 && numbers("_FillValue").empty() && (isReal() || isNetCdf()) &&
        std::ranges::find(values_, *fill) != values_.end()) {
      std::ranges::replace(values_, *fill, std::nan(""));
      reader_.warn("Cells with netCDF's default fill value were never written.");
    }
    if (wrap_ != 0) {
      for (double& value : values_) value = asStored(value);
      reader_.warn("The attribute _Unsigned was applied.");
    }
    for (const char* name : {"_FillValue", "missing_value"}) {
      for (const double gap : numbers(name))
        apply(name, gap, [stored = asStored(gap)](double x) { return x == stored ? NAN : x; });
    }
    applyLimits(false);
    for (const double factor : numbers("scale_factor"))
      apply("scale_factor", factor, [=](double x) { return x * factor; });
    for (const double offset : numbers("add_offset"))
      apply("add_offset", offset, [=](double x) { return x + offset; });
    applyLimits(true);
  }

 private:
  bool isReal() const { return array_.type.starts_with("float"); }

  bool isNetCdf() const {
    const StoredArray* root = catalogue_.find("", "");
    return (root != nullptr && root->textAttributes.contains("_NCProperties")) ||
           array_.numberAttributes.contains("_Netcdf4Coordinates") ||
           array_.numberAttributes.contains("_Netcdf4Dimid");
  }

  /// Some programs write a number as text.
  std::vector<double> numbers(const char* name) const {
    if (const auto found = array_.numberAttributes.find(name);
        found != array_.numberAttributes.end())
      return found->second;
    const auto text = array_.textAttributes.find(name);
    if (text == array_.textAttributes.end()) return {};
    std::vector<double> parsed;
    try {
      for (const std::string_view field : splitFields(text->second))
        parsed.push_back(parseAnyReal(field));
    } catch (const BadLine& error) {
      failArray(array_, formatted("has an attribute {} in which {}", name, error.what()));
    }
    return parsed;
  }

  /// An attribute's number as the array would hold it.
  double asStored(double number) const {
    if (array_.type == "float32" && std::abs(number) <= FLT_MAX) return static_cast<float>(number);
    return number < 0 ? number + wrap_ : number;
  }

  template <class Change>
  void apply(const char* name, double number, Change change) {
    if (std::isnan(number)) return;
    for (double& value : values_) value = change(value);
    reader_.warn(formatted("The attribute {} = {} was applied.", name, number));
  }

  /// Limits are on the stored numbers, but real limits of packed integers are on the scaled ones.
  void applyLimits(bool scaled) {
    for (const char* name : {"valid_range", "valid_min", "valid_max"}) {
      const std::vector<double> limits = numbers(name);
      if (limits.empty() || scaled != (!isReal() && array_.realAttributes.contains(name))) continue;
      const double low = scaled ? limits.front() : asStored(limits.front());
      const double high = scaled ? limits.back() : asStored(limits.back());
      if (name != std::string_view("valid_max"))
        apply(name, low, [=](double x) { return x < low ? NAN : x; });
      if (name != std::string_view("valid_min"))
        apply(name, high, [=](double x) { return x > high ? NAN : x; });
    }
  }

  const Catalogue& catalogue_;
  ArrayReader& reader_;
  const StoredArray& array_;
  std::span<double> values_;
  double wrap_ = 0;  ///< What makes a negative number the unsigned one of the same bits.
};

}  // namespace

void unpackNetCdf(const Catalogue& catalogue, const StoredArray& array, std::span<double> values) {
  Unpacker(catalogue, array, values).unpack();
}

}  // namespace fibra::io
